#include "base/pack/agent_index.h"

#include <string.h>
#include <sys/sendfile.h>

#include "base/pack/write.h"

const char agent_index_stamp[AGENT_INDEX_STAMP_BYTES + 1] =
#include "index_stamp.inc"
	;

bool pack_has_agent_index(const struct pack *pack)
{
	const struct pack_extent *index = &pack->header.agent_index;
	auto_error struct error unread = {0};
	char stamp[AGENT_INDEX_STAMP_BYTES];
	return index->size >= sizeof(stamp) && index->size <= AGENT_INDEX_MAX_BYTES &&
	       index->offset % PACK_PAGE == 0 &&
	       pack_read_at(pack, stamp, sizeof(stamp), index->offset, &unread) == 0 &&
	       memcmp(stamp, agent_index_stamp, sizeof(stamp)) == 0;
}

int pack_copy_with_agent_index(int fd, const struct pack *pack, const struct buf *index,
			       struct error *err)
{
	struct pack_header header = pack->header;
	const struct pack_extent *last = &header.sections[SECTION_COUNT - 1];
	off_t end = (off_t)(last->offset + last->size + header.words.size);
	for (off_t at = 0; at < end;) {
		ssize_t sent = sendfile(fd, pack->fd, &at, (size_t)(end - at));
		if (sent <= 0)
			return sent ? error_errno(err, "copying the pack")
				    : pack_damaged(err, "length");
	}
	header.agent_index = (struct pack_extent){pack_round_up((uint64_t)end), index->len};
	if (pwrite(fd, index->data, index->len, (off_t)header.agent_index.offset) !=
	    (ssize_t)index->len)
		return error_errno(err, "writing the index");
	return pack_close_with(fd, &header, header.agent_index.offset + index->len, err);
}

int pack_write_empty_delta(int fd, const struct pack *pack, struct error *err)
{
	auto_pack_writer struct pack_writer writer = {0};
	pack_writer_init(&writer, fd, &pack->header, 0);
	for (enum tree tree = 0; tree < TREE_COUNT; tree++)
		pack_writer_set_id(&writer, tree, pack->header.ids[TREE_TARGET]);
	return pack_writer_finish(&writer, err);
}
