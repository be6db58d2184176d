/* tv-check: translation validation for symbolic shapes.
 *
 * The library has no global state, never prints and never exits. An object belongs to one thread
 * at a time. Strings are UTF-8 and are copied. */
#ifndef TV_TV_H
#define TV_TV_H

#include <tv/check.h>
#include <tv/record.h>
#include <tv/session.h>

#endif
