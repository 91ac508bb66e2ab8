/* The analysers on one edited file: its path on the first line, then its head. Its base is the
 * first half of that, so both sides are read. */
#include "agents/code/run.h"
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

extern const struct agent agent_security, agent_bloat, agent_architecture, agent_correctness;

/* The host fails an agent that names a line which is not there. */
static void check_record(const json_t *record, void *set)
{
	if (!text_equal(json_text(record, "type"), "finding"))
		return;
	auto_error struct error err = {0};
	auto_finding struct finding finding = {0};
	const struct tree_file *file = NULL;
	REQUIRE(finding_from_json(&finding, record, &err) == 0);
	REQUIRE(changeset_find(set, finding.side == SIDE_BASE ? TREE_BASE : TREE_HEAD, finding.path,
			       &file, &err) == 0);
	REQUIRE(file && finding.line <= MAX_OF(file->lines, 1));
}

/* Samples skip the git worker, which would refuse or escape any other. */
static bool is_plain_path(const char *path)
{
	auto_free char *copy = xstrdup(path);
	for (char *rest = copy, *name; (name = strsep(&rest, "/"));)
		if (!text_is_name(name + (*name == '.')) || strcasecmp(name, ".git") == 0)
			return false;
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct agent *const agents[] = {&agent_security, &agent_bloat, &agent_architecture,
					      &agent_correctness};
	auto_free char *path = xmemdup(data, size);
	char *head = path;
	strsep(&head, "\n");
	if (!head || !is_plain_path(path))
		return 0;
	auto_free char *base = xmemdup(head, strlen(head) / 2);
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	if (changeset_from_samples(&set, &(struct sample_file){path, base, head, NULL}, 1, &err) <
	    0)
		return 0;
	auto_json json_t *request = json_object();
	for (size_t i = 0; i < COUNT_OF(agents); i++) {
		auto_job struct job job = job_start(request, set, check_record, set);
		REQUIRE(job_run(&job, agents[i], &err) == 0);
	}
	return 0;
}
