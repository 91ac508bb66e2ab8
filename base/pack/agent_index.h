/* What an agent has worked out from a pack's files, kept at the end of that pack. To the host it is
 * only bytes. It says nothing of a delta's files, and a pack is whole without it. */
#pragma once
#include "base/pack/read.h"

#define AGENT_INDEX_MAX_BYTES (64 * MIB)
#define AGENT_INDEX_STAMP_BYTES 16

/* An index starts with this. It names the code that reads source, so no other build trusts it. */
extern const char agent_index_stamp[];

bool pack_has_agent_index(const struct pack *pack);
/* Writes to an empty file a copy of the pack, with this index in place of any other. */
MUST_CHECK int pack_copy_with_agent_index(int fd, const struct pack *pack, const struct buf *index,
					  struct error *err);
/* Writes to an empty file a delta in which every tree is the pack's own. */
MUST_CHECK int pack_write_empty_delta(int fd, const struct pack *pack, struct error *err);
