#include "base/wire/packet.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union rights {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

ssize_t packet_send(int socket, const void *data, size_t len, int fd)
{
	union rights rights = {.header = {.cmsg_len = CMSG_LEN(sizeof(fd)),
					  .cmsg_level = SOL_SOCKET,
					  .cmsg_type = SCM_RIGHTS}};
	memcpy(CMSG_DATA(&rights.header), &fd, sizeof(fd));
	const struct msghdr message = {.msg_iov = &(struct iovec){(void *)data, len},
				       .msg_iovlen = 1,
				       .msg_control = &rights,
				       .msg_controllen = fd < 0 ? 0 : sizeof(rights)};
	return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

ssize_t packet_receive(int socket, void *data, size_t len, int *fd)
{
	union rights rights = {0};
	/* Without the padding, there is no room for a second descriptor. */
	struct msghdr message = {.msg_iov = &(struct iovec){data, len},
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = CMSG_LEN(sizeof(*fd))};
	ssize_t got = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
	*fd = -1;
	if (got >= 0 && rights.header.cmsg_type == SCM_RIGHTS &&
	    rights.header.cmsg_len == CMSG_LEN(sizeof(*fd)))
		memcpy(fd, CMSG_DATA(&rights.header), sizeof(*fd));
	return got;
}
