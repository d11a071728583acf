/* Takes in what the server sends to the client. The shape of each reply is feedback, and all of it
 * goes into the transcript if one is wanted. */
#ifndef IJON_SHIM_SESSIONS_REPLIES_H
#define IJON_SHIM_SESSIONS_REPLIES_H

#include "protocol/session.h"

#pragma GCC visibility push(hidden)

/* `path` may be null. */
void ijon_open_transcript(const char* path);
void ijon_clear_transcript(void);
void ijon_transcribe(enum ijon_event event, const uint8_t* bytes, size_t size);

/* Listens on the client's end of a connection or of the door; on nothing if that is -1. */
void ijon_listen_for_replies(int socket, bool is_stream);

/* Negative if there is none, or if the server has closed the connection. */
int ijon_reply_descriptor(void);
void ijon_take_replies(void);

/* Whether anything has come since the last turn ended. */
bool ijon_has_reply(void);

/* Ends a turn: records the shape of what has come, alone and after the shape before it. Returns the
 * shape. */
uint32_t ijon_note_reply(struct ijon_message request, uint32_t shape_before);

#pragma GCC visibility pop

#endif
