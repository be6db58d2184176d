#include "report/cache/html.h"

void markup(struct page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&page->text, format, arguments);
    va_end(arguments);
}

const char *escaped(struct page *page, const char *text) {
    struct text printable = {.arena = &page->arena}, out = {.arena = &page->arena};
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        text_append_printable(&printable, phrase(page, "%.*s", (int)length, text));
        text_append(&printable, text[length] ? "\n" : "");
    }
    for (const char *at = text_string(&printable); *at; at++) {
        if (strchr("&<>\"'", *at))
            text_format(&out, "&#%d;", *at);
        else
            text_append_bytes(&out, at, 1);
    }
    return text_string(&out);
}

const char *const page_style[] = {
    ":root{color-scheme:light dark;--ink:#1d2430;--soft:#5b6575;--rule:#dde1e8;--paper:#fff;"
    "--panel:#f5f6f9;--good:#1d7a4c;--bad:#c62f3b;--doubt:#9a6400;--bar:#3f74c4}",
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ef;--soft:#9da7b6;--rule:#343b47;"
    "--paper:#14181f;--panel:#1d232d;--good:#55c28c;--bad:#f2717b;--doubt:#e3b04b;--bar:#6c9be6}}",
    "body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1040px;margin:0 auto;padding:20px 24px 48px;overflow-wrap:anywhere}",
    "h1{font-size:22px;margin:0}h2{font-size:17px;margin:26px 0 10px;padding-bottom:4px;"
    "border-bottom:1px solid var(--rule)}h3{font-size:15px;margin:20px 0 6px}p{margin:4px 0}",
    "code,pre{font:13px/1.4 ui-monospace,monospace}pre{margin:4px 0;white-space:pre-wrap}",
    ".soft,figcaption{color:var(--soft);font-weight:400}summary{cursor:pointer}",
    ".tiles{display:flex;flex-wrap:wrap;gap:10px;margin-top:14px}.tiles div{flex:1;min-width:110px;"
    "background:var(--panel);border-radius:6px;padding:8px 14px}.tiles b{display:block;"
    "font-size:22px}",
    ".valid{color:var(--good)}.diverges,.dead,.error{color:var(--bad)}.unknown{color:var(--doubt)}",
    ".beside{display:grid;grid-template-columns:1fr 1fr;gap:14px;margin:6px "
    "0}.beside>*{min-width:0;"
    "background:var(--panel);border-radius:6px;padding:8px 12px;margin:0}",
    ".failure .beside{grid-template-columns:4fr 9fr;align-items:start}",
    "@media(max-width:700px){.beside,.failure .beside{grid-template-columns:1fr}}",
    ".line{border-left:3px solid var(--cause,var(--bad));padding-left:8px}",
    ".key{display:inline-block;width:10px;height:10px;border-radius:2px;margin-right:6px;"
    "background:var(--cause)}.legend span{margin-right:16px;white-space:nowrap}",
    "figure{margin:10px 0}svg{width:100%;height:auto;display:block}svg text{font-size:12px;"
    "fill:var(--soft)}svg line{stroke:var(--rule)}svg rect{fill:var(--cause)}",
    ".track{--cause:var(--panel)}.accepted{--cause:var(--bar)}.gap{--cause:var(--bad)}"
    ".some{opacity:.45}.first{--cause:#a3abb8}",
    "table{border-collapse:collapse;width:100%}td,th{text-align:left;padding:3px 12px 3px 0;"
    "border-bottom:1px solid var(--rule)}td:not(:last-child){white-space:nowrap}",
    ".recompile_limit{--cause:#c62f3b}.not_about_shapes{--cause:#8c6d4f}.rank{--cause:#b5a33a}"
    ".user_branch{--cause:#2f9e6b}.fixed_by_operation{--cause:#e8762c}"
    ".backend_threshold{--cause:#24a7b8}.operator_rule{--cause:#8bbf4d}.zero_one{--cause:#9460cf}"
    ".layout{--cause:#de6aa8}.duck_sizing{--cause:#e6b422}.static_size{--cause:#3f74c4}"
    ".size_guard{--cause:#64748b}.unrecorded{--cause:#444c59}",
    NULL,
};
