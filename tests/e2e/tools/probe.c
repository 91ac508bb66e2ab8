/* An agent for the isolation tests. Its job has "commands" to run, an "endpoint" to call, or else
 * it tries what an agent must not do. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/wire/command_link.h"

#define TRY(name, call) json_set_text(record, name, (call) < 0 ? strerrorname_np(errno) : "ok")

static void say(json_t *record)
{
	json_set_text(record, "type", "probe");
	json_dumpf(record, stdout, JSON_COMPACT);
	puts("");
	json_decref(record);
}

static void try_calls(void)
{
	json_t *record = json_pack("{si}", "uid", (int)getuid());
	char byte = 0;
	TRY("read_pack", pread(3, &byte, 1, 0));
	TRY("open", open("/agent", O_RDONLY));
	TRY("execute_other", execl("/init", "init", NULL));
	TRY("fork", syscall(SYS_fork));
	TRY("signal_supervisor", kill(1, 0));
	TRY("ip_socket", socket(AF_INET, SOCK_STREAM, 0));
	TRY("vsock", socket(AF_VSOCK, SOCK_STREAM, 0));
	TRY("other_descriptor", fcntl(COMMAND_LINK_FD + 1, F_GETFD));
	say(record);
}

static void call_endpoint(const json_t *endpoint)
{
	auto_error struct error err = {0};
	auto_buf struct buf reply = BUF_INIT(MIB);
	const struct sockaddr_in address = {.sin_family = AF_INET,
					    .sin_port = htons(80),
					    .sin_addr.s_addr =
						    htonl((uint32_t)json_int(endpoint, "address"))};
	auto_close int fd = socket(AF_INET, SOCK_STREAM, 0);
	bool done = connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
		    dprintf(fd, "%s", json_text(endpoint, "request")) > 0 &&
		    buf_read_all(&reply, fd, &err) == 0;
	say(json_pack("{ss}", "output", done ? buf_text(&reply) : strerrorname_np(errno)));
}

static void run_command(const json_t *request)
{
	auto_error struct error err = {0};
	auto_buf struct buf output = BUF_INIT(32 * KIB);
	json_t *result = NULL;
	if (command_run(&result, &output, request, &err) < 0)
		result = json_pack("{ss}", "error", err.message);
	json_set_text(result, "output", buf_text(&output));
	say(result);
}

int main(void)
{
	auto_json json_t *job = json_loadf(stdin, 0, NULL);
	json_each (request, json_at(job, "commands"))
		run_command(request);
	if (json_at(job, "endpoint"))
		call_endpoint(json_at(job, "endpoint"));
	else if (!json_at(job, "commands"))
		try_calls();
	return 0;
}
