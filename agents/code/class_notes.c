#include "agents/code/class_notes.h"

#include "agents/code/occurrences.h"
#include "agents/syntax/form.h"

static void note_supertypes(struct source *file, const char *class, const struct form *list)
{
	form_each_item (base, list) {
		if (base->kind != FORM_NAME && base->kind != FORM_FIELD)
			continue;
		void **first = file_memo(file, "supertypes", class);
		struct supertype *added = arena_alloc(&file->view->index->arena, sizeof(*added));
		*added = (struct supertype){base->name, *first};
		*first = added;
	}
}

static bool note_definition(const struct form *form, void *file)
{
	if (form->kind == FORM_CLASS && form->name) {
		note_supertypes(file, form->name, form_bases(form));
		note_supertypes(file, form->name, form_mixins(form));
		if (form->flags & FORM_MIXIN)
			*file_memo(file, "mixins", form->name) = file;
		if (form->flags & FORM_PARTIAL)
			*file_memo(file, "has parts elsewhere", "") = file;
	}
	if (form->kind == FORM_FUNCTION && form->name && source_does(file)->enforces_declared_types)
		*file_memo(file, form->flags & FORM_PRIVATE ? "private" : "open", form->name) =
			file;
	return form->kind != FORM_FUNCTION;
}

void source_note_classes(struct source *file)
{
	if (*file_memo(file, "classes noted", ""))
		return;
	*file_memo(file, "classes noted", "") = file;
	if (source_form(file))
		form_walk(source_form(file), note_definition, file);
}

const struct supertype *source_supertypes(struct source *file, const char *class)
{
	source_note_classes(file);
	return *file_memo(file, "supertypes", class);
}

bool source_has_mixin(struct source *file, const char *class)
{
	source_note_classes(file);
	return *file_memo(file, "mixins", class);
}

bool source_keeps_private(struct source *file, const char *method)
{
	if (!source_does(file)->enforces_declared_types)
		return false;
	source_note_classes(file);
	return *file_memo(file, "private", method) && !*file_memo(file, "open", method) &&
	       !*file_memo(file, "has parts elsewhere", "");
}
