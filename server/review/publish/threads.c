#include "server/review/publish/threads.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "server/review/publish/marker.h"
#include "server/review/publish/wording.h"

/* A closed thread has one quoted line after its marker, and then its text in a fold. */
#define BANNER "> "
/* A doubt comes after the thread was posted, and is its last paragraph. */
#define DOUBT "\n\n" DOUBT_LABEL
#define BY_RESOLVING "resolved the thread"

struct tracked_finding *thread_finding(const struct posting *posting,
				       const struct forge_comment *thread)
{
	auto_free char *fingerprint = marker_key(thread, MARKER_FINDING);
	return fingerprint ? ledger_find(&posting->ledger, fingerprint) : NULL;
}

/* Authors resolve threads as they push a fix, which may not be one: that lifts no gate. */
static int resolver_may_dismiss(const struct posting *posting, const struct forge_comment *thread,
				const struct tracked_finding *finding, bool *out, struct error *err)
{
	*out = false;
	if (!thread->resolver.id || (thread->resolver.id == posting->pull->author.id &&
				     conduct_gates(&posting->conduct, finding)))
		return 0;
	enum forge_access access = FORGE_ACCESS_NONE;
	if (forge_get_access(posting->target, &thread->resolver, &access, err) < 0)
		return posting_tolerate("asking who resolved a thread", err);
	*out = access >= FORGE_ACCESS_WRITE;
	return 0;
}

static int note_resolution(struct posting *posting, const struct forge_comment *thread,
			   struct tracked_finding *finding, struct error *err)
{
	if (thread->resolved == finding->thread_resolved)
		return 0;
	if (!thread->resolved && text_equal(finding->dismissal.reason, BY_RESOLVING)) {
		posting_restore(posting, finding, NULL);
	} else if (thread->resolved && !thread->resolved_by_us &&
		   conduct_is_open(&posting->conduct, finding)) {
		bool dismissed = false;
		if (resolver_may_dismiss(posting, thread, finding, &dismissed, err) < 0)
			return -1;
		if (dismissed)
			posting_dismiss(posting, finding, &thread->resolver, BY_RESOLVING);
	}
	finding->thread_resolved = thread->resolved;
	return 0;
}

int threads_read(struct posting *posting, struct forge_comments *listed, struct error *err)
{
	forge_comments_release(listed);
	*listed = (struct forge_comments){0};
	if (forge_list_threads(posting->target, listed, err) < 0)
		return error_wrap(err, "listing the threads");

	vec_each (finding, &posting->ledger.findings)
		finding->thread_url = NULL;
	auto_map struct map seen = {0};
	vec_each (thread, &listed->comments) {
		struct tracked_finding *finding = thread_finding(posting, thread);
		if (!finding)
			continue;
		if (map_get(&seen, finding->fingerprint)) {
			if (forge_delete_thread(posting->target, thread, err) < 0 &&
			    posting_tolerate("deleting a doubled thread", err) < 0)
				return -1;
			thread->ours = false;
			continue;
		}
		map_put(&seen, finding->fingerprint, thread);
		finding->thread = THREAD_POSTED;
		finding->thread_url = ledger_keep(&posting->ledger, thread->url);
		if (note_resolution(posting, thread, finding, err) < 0)
			return -1;
	}
	return 0;
}

static void write_banner(struct buf *out, const struct posting *posting,
			 const struct tracked_finding *finding)
{
	if (finding->dismissal.by) {
		buf_add_text(out, BANNER "**Dismissed** ");
		write_decision(out, &finding->dismissal);
	} else if (!finding->gone_in) {
		buf_add_text(out, BANNER "**Silenced** by a comment in the code");
	} else {
		/* With the code unchanged, it was the rules or the target branch that changed. A
		 * model may simply not say it again. */
		buf_add_text(out, finding->from_model ||
						  text_equal(finding->gone_in, finding->last_commit)
					  ? BANNER "**No longer reported** in "
					  : BANNER "\u2705 **Fixed** in ");
		write_commit(out, posting->target, finding->gone_in);
	}
	buf_add_text(out, "\n\n");
}

static int set_resolved(struct posting *posting, const struct forge_comment *thread,
			struct tracked_finding *finding, bool resolved, struct error *err)
{
	if (forge_resolve_thread(posting->target, thread, resolved, err) == 0) {
		finding->thread_resolved = resolved;
		return 0;
	}
	/* Gitea cannot, and nor can a GitHub App as we set it up. */
	if (err->kind == ERR_DENIED) {
		error_clear(err);
		return 0;
	}
	return posting_tolerate("resolving a thread", err);
}

/* The comment as it was first posted, without its marker. */
static char *original_text(const char *body)
{
	const char *text = marker_skip(body);
	if (!text_starts_with(text, BANNER))
		return xstrdup(text);
	text = marker_skip(marker_skip(text));
	return xmemdup(text,
		       strlen(text) - (text_ends_with(text, FOLD_END) ? strlen(FOLD_END) : 0));
}

/* Where the doubt of an open thread's text starts, or else its end. */
static size_t doubt_offset(const char *text)
{
	const char *line = strrchr(text, '\n');
	bool doubted = line && line > text && text_starts_with(line - 1, DOUBT);
	return doubted ? (size_t)(line - 1 - text) : strlen(text);
}

static int update_thread(struct posting *posting, const struct forge_comment *thread,
			 struct tracked_finding *finding, struct error *err)
{
	bool was_closed = text_starts_with(marker_skip(thread->body), BANNER);
	bool closed = !conduct_is_open(&posting->conduct, finding);
	bool doubted = finding->doubt || thread->body[doubt_offset(thread->body)];
	if (!was_closed && !closed && !doubted && !(thread->resolved && thread->resolved_by_us))
		return 0;

	/* The banner goes last: until it is right, a later call tries all of this again. */
	bool changes = closed != was_closed || thread->resolved_by_us;
	if (changes && thread->resolved != closed &&
	    set_resolved(posting, thread, finding, closed, err) < 0)
		return -1;

	auto_buf struct buf body = BUF_INIT(MIB);
	marker_write(&body, MARKER_FINDING, finding->fingerprint);
	if (closed) {
		write_banner(&body, posting, finding);
		write_fold_start(&body, "The finding");
	}
	auto_free char *text = original_text(thread->body);
	buf_add(&body, text, doubt_offset(text));
	write_doubt(&body, finding->doubt);
	buf_add_text(&body, closed ? FOLD_END : "");
	if (text_equal(body.data, thread->body) ||
	    forge_edit_thread(posting->target, thread, body.data, err) == 0)
		return 0;
	return posting_tolerate("marking a thread", err);
}

int threads_update(struct posting *posting, const struct forge_comments *listed, struct error *err)
{
	vec_each (thread, &listed->comments) {
		struct tracked_finding *finding = thread_finding(posting, thread);
		if (finding && update_thread(posting, thread, finding, err) < 0)
			return -1;
	}
	return 0;
}
