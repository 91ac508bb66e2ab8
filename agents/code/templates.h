/* A tree's templates: what each holds, and which one a name stands for. */
#pragma once
#include "agents/code/index.h"
#include "agents/lang/template/template.h"

struct template_file {
	struct template_reading reading;
	/* The page as a file of its own, with the template's path; or NULL. It lasts as long as the
	 * index, and its form is never trimmed. */
	struct source *page;
};

/* NULL when the file is no template. Accepts NULL, and a page. In a changed file of the head, what
 * cannot be read is reported as a skip. */
const struct template_file *source_template(struct source *source);
/* The output of a template, or of its page, that the form stands in; or NULL. */
const struct template_output *source_output_at(struct source *source, const struct form *form);

/* The template that `from` means by "posts/show", "posts.show" or "show.html"; or NULL. */
struct source *template_by_name(struct source *from, const char *name);
/* The one that a controller's action renders without naming it, or NULL. */
struct source *template_of_action(struct source *controller, const char *action);
/* The controller whose actions render a template in that way, or NULL. */
struct source *template_controller(struct source *template);
/* The file of statements for a MyBatis interface, or NULL. */
struct source *template_of_mapper(struct source *interface);
