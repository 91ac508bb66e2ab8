/* The host's side of a run: all that is said to an awake guest, and all that it may ask.
 *
 *   host   message {"type": "policy", "policy"}, once after each handshake
 *   host   streams {"kind": "input" | "report" | "log"}, then message {"type": "run"}
 *   guest  message {"type": "exit", "status", "signal", "out_of_memory"}
 *          or {"type": "failure", "message"} when the agent could not be started
 *
 * and, as far as the policy has destinations or commands (sandbox/services.c):
 *
 *   guest  stream {"kind": "egress", "opening"}
 *   guest  message {"type": "refusal", "opening", "name", "reason"}
 *   guest  message {"type": "command", "script", "on_head", "setup", "landlock"}
 *   host   message {"type": "verdict", "allowed", "reason"} */
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"
#include "sandbox/agent_output.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/internal.h"

#define MAX_INPUT_BYTES (16 * MIB)

struct run {
	struct agent_output output;
	struct child *local_agent;
	int64_t deadline_ms;
	bool exited, out_of_memory;
	int64_t status, signal;
};

static void run_release(struct run *run)
{
	child_free(run->local_agent);
	agent_output_release(&run->output);
}

static int accept_stream(void *context, const json_t *request, int *fd, struct error *err)
{
	*fd = services_accept(context, request);
	return 0;
}

static int take_message(void *context, const json_t *message, struct error *err)
{
	struct run *run = ((struct sandbox *)context)->run;
	const char *type = json_text(message, "type");
	if (text_equal(type, "failure")) {
		auto_free char *reason = text_printable(json_text_or(message, "message", ""));
		return error_set(err, ERR_SYSTEM, "the guest failed: %.*s",
				 (int)utf8_prefix(reason, strlen(reason), 300), reason);
	}
	if (!text_equal(type, "exit"))
		return services_take_message(context, message, err);
	if (!run || run->exited || !json_is_integer(json_at(message, "status")))
		return error_set(err, ERR_INPUT, "an unexpected message");
	run->exited = true;
	run->status = json_int(message, "status");
	run->signal = json_int(message, "signal");
	run->out_of_memory = json_flag(message, "out_of_memory");
	return 0;
}

int sandbox_open_channel(struct sandbox *sandbox, struct error *err)
{
	struct channel_handler handler = {accept_stream, take_message, sandbox};
	sandbox->channel = channel_create(sandbox->vm.channel, CHANNEL_HOST, handler);
	auto_json json_t *message =
		json_pack("{ss so}", "type", "policy", "policy", policy_for_guest(sandbox->policy));
	if (services_start(sandbox, err) < 0)
		return -1;
	return channel_send(sandbox->channel, message, err);
}

void sandbox_close_channel(struct sandbox *sandbox)
{
	channel_free(STEAL(sandbox->channel));
	services_stop(sandbox);
}

static int make_input(int *out, const json_t *input, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(MAX_INPUT_BYTES);
	auto_close int fd = -1;
	buf_add_json(&text, input);
	if (buf_check(&text, err) < 0 || memory_file(&fd, "job", 0, err) < 0 ||
	    write_at(fd, text.data, text.len, 0, err) < 0 || memory_file_seal(fd, err) < 0)
		return error_wrap(err, "preparing the job");
	*out = STEAL_FD(fd);
	return 0;
}

static int open_stream(struct sandbox *sandbox, const char *kind, int *fd, struct error *err)
{
	auto_json json_t *request = json_pack("{ss}", "kind", kind);
	return channel_open(sandbox->channel, request, STEAL_FD(*fd), err);
}

static int start_agent(struct sandbox *sandbox, struct run *run, struct error *err)
{
	auto_close int input = -1;
	auto_close int report = -1;
	auto_close int log = -1;
	if (make_input(&input, run->output.job->input, err) < 0 ||
	    socket_pair(&run->output.report_fd, &report, err) < 0 ||
	    socket_pair(&run->output.log_fd, &log, err) < 0)
		return -1;
	shutdown(run->output.report_fd, SHUT_WR);
	shutdown(run->output.log_fd, SHUT_WR);
	if (!sandbox->channel) {
		struct local_descriptors fds = {input, report, log, sandbox->drives[DRIVE_PACK],
						sandbox->drives[DRIVE_DELTA]};
		return local_start(&run->local_agent, &sandbox->host->local, sandbox->policy, &fds,
				   err);
	}
	auto_json json_t *message = json_pack("{ss}", "type", "run");
	if (open_stream(sandbox, "input", &input, err) < 0 ||
	    open_stream(sandbox, "report", &report, err) < 0 ||
	    open_stream(sandbox, "log", &log, err) < 0)
		return -1;
	return channel_send(sandbox->channel, message, err);
}

static int reap_local_agent(struct run *run, struct error *err)
{
	int status = 0;
	if (child_wait(run->local_agent, run->deadline_ms, NULL, &status, err) < 0)
		return -1;
	run->exited = true;
	run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	run->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	return 0;
}

static int wait_for_any(struct sandbox *sandbox, struct pollfd *polls, size_t count,
			struct error *err)
{
	int64_t deadline_ms = sandbox->run->deadline_ms;
	if (!sandbox->channel) {
		if (poll(polls, count, clock_remaining_ms(deadline_ms)) < 0 && errno != EINTR)
			return error_errno(err, "waiting for the agent");
		return 0;
	}
	if (channel_poll(sandbox->channel, polls, count, deadline_ms, err) == 0)
		return 0;
	if (err->kind == ERR_INPUT)
		return error_wrap(err, "the guest broke the protocol");
	return vm_explain(&sandbox->vm, err);
}

static int serve_once(struct sandbox *sandbox, const struct cancel *cancel, struct error *err)
{
	enum {
		CANCEL,
		REPORT,
		LOG,
		BROKER,
		LOCAL_AGENT
	};
	struct run *run = sandbox->run;
	struct pollfd polls[] = {
		[CANCEL] = {cancel_fd(cancel), POLLIN, 0},
		[REPORT] = {run->output.report_fd, POLLIN, 0},
		[LOG] = {run->output.log_fd, POLLIN, 0},
		[BROKER] = {broker_fd(sandbox->services.broker), POLLIN, 0},
		[LOCAL_AGENT] = {run->local_agent && !run->exited ? child_fd(run->local_agent) : -1,
				 POLLIN, 0},
	};
	if (clock_now_ms() >= run->deadline_ms)
		return error_set(err, ERR_TIMEOUT, "the agent did not finish within %g s",
				 sandbox->policy->limits.timeout_ms / 1000.0);
	if (wait_for_any(sandbox, polls, COUNT_OF(polls), err) < 0)
		return -1;
	if (polls[CANCEL].revents)
		return error_set(err, ERR_CANCELLED, "the run was cancelled");
	if (polls[BROKER].revents && broker_deliver(sandbox->services.broker, err) < 0)
		return -1;
	if (polls[LOG].revents)
		agent_output_read_log(&run->output);
	if (polls[REPORT].revents && agent_output_read_report(&run->output, err) < 0)
		return -1;
	return polls[LOCAL_AGENT].revents ? reap_local_agent(run, err) : 0;
}

static int judge_exit(const struct run *run, struct error *err)
{
	auto_free char *words = agent_output_last_words(&run->output);
	if (run->out_of_memory)
		return error_set(err, ERR_LIMIT, "the agent ran out of memory (%u MiB)",
				 run->output.limits->memory_mib);
	if (run->signal)
		return error_set(err, ERR_SYSTEM, "the agent was killed by signal %lld%s",
				 (long long)run->signal, words);
	if (run->status)
		return error_set(err, ERR_SYSTEM, "the agent exited with status %lld%s",
				 (long long)run->status, words);
	if (run->output.line.len > 0)
		return error_set(err, ERR_INPUT, "the agent's report ends in the middle of a line");
	return 0;
}

static int run_to_end(struct sandbox *sandbox, const struct cancel *cancel, struct error *err)
{
	struct run *run = sandbox->run;
	if (start_agent(sandbox, run, err) < 0)
		return -1;
	while (!run->exited || run->output.report_fd >= 0 || run->output.log_fd >= 0)
		if (serve_once(sandbox, cancel, err) < 0)
			return -1;
	return judge_exit(run, err);
}

int sandbox_run(struct sandbox *sandbox, const struct sandbox_job *job, const struct cancel *cancel,
		struct error *err)
{
	if (sandbox->broken)
		return error_set(err, ERR_CONFLICT, "the sandbox can run nothing more");
	const struct policy_limits *limits = &sandbox->policy->limits;
	__attribute__((cleanup(run_release))) struct run run = {
		.output = agent_output_start(job, limits),
		.deadline_ms = clock_now_ms() + limits->timeout_ms,
	};
	sandbox->run = &run;
	sandbox->broken = run_to_end(sandbox, cancel, err) < 0;
	sandbox->run = NULL;
	/* The broker's last events count the tokens of a request that was under way. */
	if (sandbox->broken)
		services_stop(sandbox);
	return sandbox->broken ? -1 : 0;
}
