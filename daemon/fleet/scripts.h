// All that we ask of the server, as Lua scripts, which it runs atomically. test/bench/fleet reads
// them from this file.
//
// A group has two keys. KEYS[1] is a stream, whose entries have the one field `input`. KEYS[2] is
// its index, a hash:
//   token    drawn when the two keys were made
//   length   of the stream, so that the loss of entries shows
//   i:HASH   the id of the entry with this content
//   h:HASH   how many slots hold that entry; absent if it stays for good
//   s:SLOT   the hash of the slot's best input
#pragma once

#include <string_view>

namespace ijon::fleet_scripts {

// ARGV: a new token. Returns the group's token. If either key has lost something, the index no
// longer tells what the stream has, so both start anew.
constexpr std::string_view open = R"lua(
local known = redis.call('HMGET', KEYS[2], 'token', 'length')
local length = redis.call('XLEN', KEYS[1])
if known[1] and length >= (tonumber(known[2]) or math.huge) then return known[1] end
redis.call('UNLINK', KEYS[1], KEYS[2])
redis.call('HSET', KEYS[2], 'token', ARGV[1], 'length', 0)
return ARGV[1]
)lua";

// ARGV: the token, the last id read, and the longest input. Returns nothing if the token no longer
// holds. Otherwise: the new last id, whether more may follow, the count of entries passed over,
// and the inputs.
constexpr std::string_view read = R"lua(
local known = redis.call('HMGET', KEYS[2], 'token', 'length')
local length = redis.call('XLEN', KEYS[1])
if known[1] ~= ARGV[1] or length < (tonumber(known[2]) or math.huge) then return {} end
local reply, bytes, longest = {ARGV[2], 1, 0}, 0, tonumber(ARGV[3])
for _ = 1, 32 do
  local entries = redis.call('XRANGE', KEYS[1], '(' .. reply[1], '+', 'COUNT', 16)
  for _, entry in ipairs(entries) do
    local field, input = entry[2][1], entry[2][2]
    reply[1], bytes = entry[1], bytes + #input
    if field == 'input' and #input <= longest then
      reply[#reply + 1] = input
    else
      reply[3] = reply[3] + 1
    end
    if bytes >= 1048576 then return reply end
  end
  if #entries < 16 then
    reply[2] = 0
    break
  end
end
return reply
)lua";

// ARGV: the token, whether contents are sent, and for each input its hash, its slot or '', and its
// content or ''. Returns the places, from 0, of those whose content is needed.
constexpr std::string_view publish = R"lua(
local stream, index, needed = KEYS[1], KEYS[2], {}
if redis.call('HGET', index, 'token') ~= ARGV[1] then return needed end
local function release(hash)
  if redis.call('HEXISTS', index, 'h:' .. hash) == 0 then return end
  if redis.call('HINCRBY', index, 'h:' .. hash, -1) > 0 then return end
  redis.call('XDEL', stream, redis.call('HGET', index, 'i:' .. hash))
  redis.call('HDEL', index, 'i:' .. hash, 'h:' .. hash)
  redis.call('HINCRBY', index, 'length', -1)
end
for at = 3, #ARGV, 3 do
  local hash, slot = ARGV[at], ARGV[at + 1]
  local is_new = redis.call('HEXISTS', index, 'i:' .. hash) == 0
  if is_new and ARGV[2] == '0' then
    needed[#needed + 1] = at / 3 - 1
  else
    if is_new then
      redis.call('HSET', index, 'i:' .. hash, redis.call('XADD', stream, '*', 'input', ARGV[at + 2]))
      redis.call('HINCRBY', index, 'length', 1)
    end
    local former = slot ~= '' and redis.call('HGET', index, 's:' .. slot)
    if slot == '' then
      if not is_new then redis.call('HDEL', index, 'h:' .. hash) end
    elseif former ~= hash then
      redis.call('HSET', index, 's:' .. slot, hash)
      if is_new or redis.call('HEXISTS', index, 'h:' .. hash) == 1 then
        redis.call('HINCRBY', index, 'h:' .. hash, 1)
      end
      if former then release(former) end
    end
  end
end
return needed
)lua";

// KEYS[1] is the hash of all daemons' reports. ARGV: a daemon's id and its report, which is stored
// with the server's time in front. Each call also picks one report at random, and deletes it if it
// is a week old.
constexpr std::string_view report = R"lua(
local now = redis.call('TIME')[1]
redis.call('HSET', KEYS[1], ARGV[1], now .. ' ' .. ARGV[2])
local other = redis.call('HRANDFIELD', KEYS[1], 1, 'WITHVALUES')
if now - (tonumber(other[2]:match('^%d+')) or 0) > 604800 then
  redis.call('HDEL', KEYS[1], other[1])
end
return {}
)lua";

// ARGV: a cursor of HSCAN, and the longest report. Returns the next cursor, the server's time, and
// each daemon's id and report.
constexpr std::string_view list = R"lua(
local page = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 16)
local reply = {page[1], redis.call('TIME')[1]}
for at = 1, #page[2], 2 do
  reply[#reply + 1] = page[2][at]:sub(1, 64)
  reply[#reply + 1] = page[2][at + 1]:sub(1, tonumber(ARGV[2]))
end
return reply
)lua";

}  // namespace ijon::fleet_scripts
