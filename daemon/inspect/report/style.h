#pragma once

#include <string_view>

namespace ijon {

constexpr std::string_view report_style = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2230; --quiet: #626c7e;
  --rule: #e1e4ea; --accent: #2f62d9; --good: #17794a; --bad: #c03434; --warn: #9a5b00;
  --reached: #e7f6ec; --unreached: #fdeaea; --note: #fff3d6; --site: #e5edff; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202a; --ink: #e3e7ee; --quiet: #97a1b3; --rule: #2c3442;
    --accent: #7ba3ff; --good: #5fd099; --bad: #ff8585; --warn: #f2b955; --reached: #172f25;
    --unreached: #381f24; --note: #3a3018; --site: #1f2d4d; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; }
header { display: flex; flex-wrap: wrap; gap: 4px 20px; align-items: baseline; background: #151b28;
  color: #aab4c8; padding: 14px max(24px, 50% - 576px); overflow-wrap: anywhere; }
header h1 { margin: 0; color: #fff; font-size: 20px; }
header nav { margin-left: auto; display: flex; flex-wrap: wrap; gap: 16px; }
header a { color: #b9ceff; }
main { max-width: 1200px; margin: auto; padding: 0 24px 48px; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
h2 { margin: 24px 0 0; font-size: 22px; }
h3, summary.group { margin: 26px 0 10px; font-size: 16px; font-weight: bold; }
p { margin: 6px 0; overflow-wrap: anywhere; }
code, pre, .source { font: 12.5px/1.55 ui-monospace, "DejaVu Sans Mono", monospace; tab-size: 4; }
pre { margin: 8px 0; padding: 8px 12px; background: var(--page); border-radius: 6px; overflow: auto; }
mark { background: var(--note); color: inherit; }
.quiet { color: var(--quiet); font-size: 12.5px; font-weight: normal; }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; margin: 0 0 10px;
  padding: 12px 16px; min-width: 0; overflow-x: auto; }
.tiles, .figures { display: grid; gap: 0 10px; margin-top: 10px; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); }
.tiles b { display: block; font-size: 24px; line-height: 1.25; }
.figures { grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); margin-top: 0; }
figcaption { font-weight: 600; margin-bottom: 6px; overflow-wrap: anywhere; }
svg { display: block; width: 100%; max-height: 190px; }
svg text { fill: var(--quiet); font-size: 10px; }
.grid { stroke: var(--rule); }
.curve { fill: none; stroke: var(--accent); stroke-width: 1.8; stroke-linejoin: round; }
.area { fill: var(--accent); opacity: .1; }
.bar, circle { fill: var(--accent); }
.map { max-height: 230px; background: #151b28; border-radius: 6px; shape-rendering: crispEdges; }
.ramp { display: inline-block; width: 70px; height: 8px; border-radius: 4px; background:
  linear-gradient(90deg, hsl(225 72% 52%), hsl(162 72% 52%), hsl(98 72% 52%), hsl(35 72% 52%)); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { text-align: left; color: var(--quiet); font-size: 12.5px; font-weight: 500; }
td, th { padding: 5px 16px 5px 0; vertical-align: top; }
td { border-top: 1px solid var(--rule); }
.badge { margin: 0 8px; padding: 1px 9px; border: 1px solid; border-radius: 10px; font-size: 12px;
  font-weight: 600; color: var(--quiet); vertical-align: middle; white-space: nowrap; }
td .badge { margin: 0; }
.trial .badge { margin-left: 0; }
.badge.helping, .badge.running, .badge.reached { color: var(--good); }
.badge.stalled, .badge.paused, .badge.edges { color: var(--warn); }
.badge.flooding, .badge.failed { color: var(--bad); }
.notice { background: var(--note); border-radius: 8px; padding: 8px 14px; white-space: pre-wrap; }
summary { cursor: pointer; overflow-wrap: anywhere; }
.file summary .quiet { margin: 0 12px; }
progress { width: 120px; height: 12px; accent-color: var(--good); }
.source { margin: 10px 0 0; padding-left: 60px; }
.source li { white-space: pre-wrap; overflow-wrap: anywhere; padding-left: 8px; min-height: 1.55em;
  border-left: 3px solid transparent; scroll-margin: 30vh; }
.source li::marker { color: var(--quiet); content: counter(list-item) "  "; }
.source .reached { background: var(--reached); border-color: var(--good); }
.source .unreached { background: var(--unreached); border-left: 3px dotted var(--bad); }
.source .unknown { background: var(--page); border-left: 3px dashed var(--quiet); }
.source li:target { outline: 2px solid var(--accent); }
.source aside { margin: 3px 8px 5px 0; padding: 4px 10px; border-radius: 6px; white-space: normal;
  font: 13px/1.45 system-ui, sans-serif; background: var(--note); }
.source aside.site { background: var(--site); }
)css";

}  // namespace ijon
