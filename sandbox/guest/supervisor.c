#include "sandbox/guest/supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/process/confine.h"
#include "base/text.h"
#include "base/wire/channel.h"
#include "sandbox/guest/agent_process.h"
#include "sandbox/guest/commands.h"
#include "sandbox/guest/network.h"

#define MAX_OPEN_FILES 8192

struct supervisor {
	struct policy policy; /* its agent is NULL until the host has sent it */
	struct channel *channel;
	struct agent_filters agent_filters;
	struct buf command_filter;
	struct relay *relay;       /* NULL when the policy has no use for it */
	struct commands *commands; /* likewise */
	int child_signals;
	int stdio[3]; /* for the next agent, or -1 */
	int cache;    /* the agent's, which outlives a pause */
	pid_t agent;  /* or 0 */
};

int supervisor_create(struct supervisor **out, struct error *err)
{
	sigset_t children;
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);
	auto_close int signals = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC);
	auto_close int cache = memfd_create("cache", MFD_CLOEXEC);
	if (signals < 0 || cache < 0 ||
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_OPEN_FILES, MAX_OPEN_FILES}) < 0)
		return error_errno(err, "preparing the supervisor");
	*out = xmalloc(sizeof(**out));
	**out = (struct supervisor){.child_signals = STEAL_FD(signals),
				    .stdio = {-1, -1, -1},
				    .cache = STEAL_FD(cache)};
	if (agent_filters_compile(&(*out)->agent_filters, err) < 0)
		return -1;
	return confine_compile_block(&(*out)->command_filter, NULL, err);
}

static int accept_stream(void *context, const json_t *request, int *fd, struct error *err)
{
	static const char *const kinds[] = {"input", "report", "log"};
	struct supervisor *supervisor = context;
	int number = text_index(json_text_or(request, "kind", ""), kinds, COUNT_OF(kinds));
	int ends[2];
	if (number < 0)
		return 0;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "making a pipe");
	close_fd(&supervisor->stdio[number]);
	supervisor->stdio[number] = ends[number == STDIN_FILENO ? 0 : 1];
	*fd = ends[number == STDIN_FILENO ? 1 : 0];
	return 0;
}

static int adopt_policy(struct supervisor *supervisor, const json_t *object, struct error *err)
{
	struct policy *policy = &supervisor->policy;
	if (policy_from_json(policy, object, err) < 0)
		return -1;
	if ((policy->egress || policy->commands) &&
	    relay_create(&supervisor->relay, policy->egress, err) < 0)
		return -1;
	if (policy->egress && network_open_for_agent(supervisor->relay, err) < 0)
		return -1;
	if (!policy->commands)
		return 0;
	return commands_create(&supervisor->commands, policy, &supervisor->command_filter,
			       supervisor->relay, err);
}

static int start_agent(struct supervisor *supervisor, struct error *err)
{
	auto_close int link = -1;
	int result = commands_begin_run(supervisor->commands, &link, err);
	if (result == 0)
		result = agent_process_start(&supervisor->agent, &supervisor->policy,
					     &supervisor->agent_filters, supervisor->stdio,
					     supervisor->cache, link, err);
	for (size_t i = 0; i < COUNT_OF(supervisor->stdio); i++)
		close_fd(&supervisor->stdio[i]);
	return result;
}

static int obey(struct supervisor *supervisor, const json_t *message, struct error *err)
{
	const char *type = json_text(message, "type");
	bool has_policy = supervisor->policy.agent != NULL;
	/* The first policy stands for the life of the guest, through any pause. */
	if (text_equal(type, "policy"))
		return has_policy ? 0 : adopt_policy(supervisor, json_at(message, "policy"), err);
	if (text_equal(type, "verdict")) {
		commands_take_verdict(supervisor->commands, message);
		return 0;
	}
	if (!text_equal(type, "run") || !has_policy || supervisor->agent)
		return error_set(err, ERR_INPUT, "an unexpected message");
	return start_agent(supervisor, err);
}

static int take_message(void *context, const json_t *message, struct error *err)
{
	struct supervisor *supervisor = context;
	auto_error struct error failure = {0};
	if (obey(supervisor, message, &failure) == 0)
		return 0;
	auto_json json_t *reply = json_pack("{ss so}", "type", "failure", "message",
					    json_clean_string(failure.message));
	return channel_send(supervisor->channel, reply, err);
}

static int report_exit(struct supervisor *supervisor, int status, struct error *err)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	supervisor->agent = 0;
	auto_json json_t *message =
		json_pack("{ss si si sb}", "type", "exit", "status",
			  WIFEXITED(status) ? WEXITSTATUS(status) : 0, "signal", signal,
			  "out_of_memory", signal == SIGKILL && kernel_killed_for_memory());
	/* Whatever it left running would hold its output open. */
	kill(-1, SIGKILL);
	commands_end_run(supervisor->commands);
	return channel_send(supervisor->channel, message, err);
}

static int reap_children(struct supervisor *supervisor, struct error *err)
{
	struct signalfd_siginfo signal;
	if (read(supervisor->child_signals, &signal, sizeof(signal)) < 0 && errno != EAGAIN)
		return error_errno(err, "reading a signal");
	int status = 0;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		commands_child_ended(supervisor->commands, pid, status, supervisor->channel);
		if (pid == supervisor->agent && report_exit(supervisor, status, err) < 0)
			return -1;
	}
	return 0;
}

static int serve_once(struct supervisor *supervisor, struct error *err)
{
	enum {
		CHILDREN,
		RELAY,
		COMMANDS
	};
	struct pollfd polls[COMMANDS + COMMANDS_POLL_COUNT] = {
		[CHILDREN] = {supervisor->child_signals, POLLIN, 0},
		[RELAY] = {relay_fd(supervisor->relay), POLLIN, 0},
	};
	int64_t deadline_ms = commands_wish(supervisor->commands, polls + COMMANDS);
	if (channel_poll(supervisor->channel, polls, COUNT_OF(polls), deadline_ms, err) < 0)
		return -1;
	if (polls[RELAY].revents)
		relay_serve(supervisor->relay, supervisor->channel);
	commands_serve(supervisor->commands, polls + COMMANDS, supervisor->channel);
	return polls[CHILDREN].revents ? reap_children(supervisor, err) : 0;
}

int supervisor_serve(struct supervisor *supervisor, int connection, struct error *err)
{
	struct channel_handler handler = {accept_stream, take_message, supervisor};
	CLEANUP(channel_free)
	struct channel *channel = channel_create(connection, CHANNEL_GUEST, handler);
	supervisor->channel = channel;
	while (!channel_is_parked(channel))
		if (serve_once(supervisor, err) < 0)
			return -1;
	return 0;
}
