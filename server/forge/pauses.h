/* Keeping to a forge's rate limits. Private to server/forge/. */
#pragma once
#include "server/forge/driver.h"

/* Fails while a limit holds, since forges punish what is sent then. For a while afterwards, it
 * makes each write wait its turn. */
MUST_CHECK int pauses_admit(target_ref target, bool is_write, struct error *err);
/* Notes a limit, and gives the wait. Where the forge named none, that doubles with each limit that
 * soon follows another. */
int64_t pauses_begin(target_ref target, int64_t requested_ms);
