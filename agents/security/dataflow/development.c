#include "agents/security/dataflow/development.h"

#include "agents/job/words.h"

static const char development[] = "dev devel develop development local test testing tests e2e ci "
				  "examples samples demo docs mock";
static const char production[] = "prod production";

/* 1 if the test holds only in development, -1 if it fails only there, else 0. */
static int leaning_of(const struct form *test)
{
	if (test->kind == FORM_NOT)
		return -leaning_of(form_value(test));
	bool named = test->kind == FORM_NAME || test->kind == FORM_FIELD || test->kind == FORM_TEXT;
	if (named && name_has_word(test->name, production))
		return -1;
	if (named && (name_has_word(test->name, development) || name_has_word(test->name, "debug")))
		return 1;
	form_each (child, test) {
		int leaning = leaning_of(child);
		if (leaning)
			return leaning;
	}
	return 0;
}

static bool encloses(const struct form *form, const struct form *at)
{
	return form->kind != FORM_NONE && form->start <= at->start && at->end <= form->end;
}

struct walk {
	const struct form *at;
	bool found;
};

static bool visit(const struct form *form, void *context)
{
	struct walk *walk = context;
	if (!encloses(form, walk->at))
		return form->kind == FORM_BLOCK;
	const struct form *label = form->kind == FORM_PAIR ? form_key(form) : form;
	if (form->kind == FORM_FUNCTION || form->kind == FORM_CLASS ||
	    (form != walk->at && label->kind == FORM_TEXT))
		walk->found |= name_has_word(label->name, development);
	if (form->kind == FORM_IF)
		walk->found |= leaning_of(form_condition(form)) ==
			       (encloses(form_else(form), walk->at) ? -1 : 1);
	form_each_item (decorator, form_decorators(form))
		walk->found |= decorator->aside && leaning_of(decorator->aside) > 0;
	return !walk->found;
}

bool is_for_development(const struct source *file, const struct form *at)
{
	/* In a package such as com.example.demo, only the file's own name says anything. */
	const char *name = strstr(file->path, "src/main/") ? strrchr(file->path, '/') : file->path;
	struct walk walk = {at, name_has_word(name, development)};
	if (!walk.found && file->form)
		form_walk(file->form, visit, &walk);
	return walk.found;
}
