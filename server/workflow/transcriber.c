#include "server/workflow/transcriber.h"

#include "base/log.h"
#include "base/secret/mask.h"
#include "base/text.h"
#include "server/store/transcripts.h"
#include "server/workflow/task.h"

#define MAX_BYTES MIB
#define MAX_ENTRIES 1000

static int append(struct task *task, const char *conversation, const char *role, const char *text,
		  struct error *err)
{
	struct transcriber *transcriber = &task->transcriber;
	const struct transcript_draft draft = {task->step.review, task->step.generation,
					       task->step.subject,
					       *conversation ? "model" : "commands"};
	if (!transcriber->ids)
		transcriber->ids = json_object();
	int64_t id = json_integer_value(json_object_get(transcriber->ids, conversation));
	if (STORE_WRITE(task->service->store, err,
			transcript_append(&id, db, &draft, role, text, err)) < 0)
		return -1;
	json_set_int(transcriber->ids, conversation, id);
	return 0;
}

void transcriber_add(struct task *task, const json_t *entry)
{
	static const char *const roles[] = {"system", "user",    "assistant", "call",
					    "tool",   "command", "output",    "note"};
	struct transcriber *transcriber = &task->transcriber;
	const char *role = json_text_or(entry, "role", "");
	if (transcriber->stopped || text_index(role, roles, COUNT_OF(roles)) < 0 ||
	    !task->service->settings->workflow.transcript_days)
		return;
	auto_free char *text = mask_secrets(json_text_or(entry, "text", ""));
	transcriber->bytes += strlen(text);
	bool full = transcriber->bytes > MAX_BYTES || ++transcriber->entries > MAX_ENTRIES;
	auto_error struct error err = {0};
	if (append(task, json_text_or(entry, "conversation", ""), full ? "note" : role,
		   full ? "The limit on one agent's transcripts is reached; the rest is not kept."
			: text,
		   &err) < 0)
		log_warning("the rest of a transcript is not kept: %s", err.message);
	transcriber->stopped = full || err.message;
}

void transcriber_release(struct transcriber *transcriber)
{
	json_decref(STEAL(transcriber->ids));
}
