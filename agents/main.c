/* `agent NAME` reads a job on stdin and the packs on descriptors 3 and 4, and writes its report to
 * stdout as JSON Lines. */
#include <malloc.h>

#include "agents/code/run.h"
#include "agents/job/baked_yaml.h"
#include "agents/model/model.h"
#include "agents/model/proof.h"
#include "base/file.h"
#include "base/log.h"
#include "base/pack/agent_index.h"
#include "base/text.h"
#include "schema/catalogue.h"

#define PACK_FD 3
#define DELTA_FD 4
#define INDEX_LINE_BYTES (30 * KIB)
#define MAX_JOB_BYTES (16 * MIB)

/* The build writes AGENT(NAME) for each agents/NAME/agent.c. */
#define AGENT(name) extern const struct agent agent_##name;
#include "agents.inc"
#undef AGENT
#define AGENT(name) &agent_##name,
static const struct agent *const agents[] = {
#include "agents.inc"
	NULL,
};

static void write_record(const json_t *record, void *context)
{
	(void)context;
	auto_error struct error err = {0};
	auto_buf struct buf line = BUF_INIT(MIB);
	buf_add_json(&line, record);
	buf_add_char(&line, '\n');
	if (buf_check(&line, &err) < 0 ||
	    fd_write_all(STDOUT_FILENO, line.data, line.len, &err) < 0) {
		log_error("writing the report: %s", err.message);
		_exit(EXIT_FAILURE);
	}
}

/* As lines of hexadecimal, in place of a report. */
static int write_index(const struct agent *agent, struct job *job, struct error *err)
{
	auto_buf struct buf index = BUF_INIT(AGENT_INDEX_MAX_BYTES);
	buf_add_text(&index, agent_index_stamp);
	if (agent->index(job, &index, err) < 0)
		return -1;
	for (size_t at = 0; at < index.len; at += INDEX_LINE_BYTES) {
		size_t len = MIN_OF(INDEX_LINE_BYTES, index.len - at);
		auto_free char *line = hex_encode(index.data + at, len);
		line[2 * len] = '\n';
		if (fd_write_all(STDOUT_FILENO, line, 2 * len + 1, err) < 0)
			return -1;
	}
	return 0;
}

static int review(const struct agent *agent, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(MAX_JOB_BYTES);
	auto_json json_t *request = NULL;
	if (buf_read_all(&text, STDIN_FILENO, err) < 0 ||
	    json_parse(&request, buf_text(&text), text.len, err) < 0)
		return error_wrap(err, "reading the job");

	auto_changeset struct changeset *set = NULL;
	if (changeset_open(&set, PACK_FD, DELTA_FD, err) < 0)
		return error_wrap(err, "opening the packs");

	auto_job struct job job = job_start(request, set, write_record, NULL);
	if (json_flag(request, "index") && agent->index)
		return write_index(agent, &job, err);
	if (!json_at(request, "briefing") && !json_at(request, "model"))
		return job_run(&job, agent, err);
	const struct agent briefed = {.name = agent->name,
				      .review = json_at(request, "model") ? model_consult
									  : model_prove};
	return job_run(&job, &briefed, err);
}

static const struct agent *find_agent(const char *name)
{
	for (const struct agent *const *agent = agents; *agent; agent++)
		if (text_equal((*agent)->name, name))
			return *agent;
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		log_error("usage: agent NAME; `bulkhead review` runs it");
		return 2;
	}
	const struct agent *agent = find_agent(argv[1]);
	if (!agent) {
		log_error("there is no agent named %s", argv[1]);
		return 2;
	}
	if (argc > 2 && !agent->tool) {
		log_error("the %s agent takes no arguments", agent->name);
		return 2;
	}
	if (argc > 2)
		return agent->tool(argc - 2, argv + 2);

	/* Page faults are costly in a guest, so keep freed memory for the next file. */
	mallopt(M_TRIM_THRESHOLD, 64 * MIB);
	mallopt(M_MMAP_THRESHOLD, 16 * MIB);
	catalogue_use_parsed(baked_yaml);

	auto_error struct error err = {0};
	if (review(agent, &err) < 0) {
		log_error("%s", err.message);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
