/* Templates. One may hold two programs: code in a language that we read, as ERB, EJS, JSP, Vue and
 * a page's scripts do; and a page, written in a template engine's own small language. */
#pragma once
#include "agents/lang/template/embedded.h"
#include "agents/syntax/form.h"
#include "base/vec.h"

/* Both programs print by assigning to one of these names. */
#define TEMPLATE_RAW "__output"
#define TEMPLATE_ESCAPED "__escaped"
#define TEMPLATE_SQL "__statement"
/* A page calls this with the name of another template, which sees its variables. */
#define TEMPLATE_INCLUDE "include"
/* ... after which this variable holds the macros that it defines. */
#define TEMPLATE_MACROS "__macros"
/* The whole of the data that a page is given, as Go's `.` is. */
#define TEMPLATE_DATA "."
/* What a framework may add to the name of a template. */
#define TEMPLATE_ENDINGS                                                                      \
	".html .html.erb .erb .ejs .jsp .blade.php .html.twig .twig .tmpl .gohtml .njk .hbs " \
	".handlebars .php .phtml .html.haml .html.slim .pug"

struct template_output {
	uint32_t start, end; /* in the program's text */
	uint32_t line;
	bool is_escaped;        /* by the engine */
	const char *markup;     /* what comes before it, from the start of its tag or script */
	const char *expression; /* as written */
};
typedef VEC(struct template_output) template_outputs;

struct template_reading {
	struct arena *arena; /* owns all but the two arrays */
	template_outputs in_code, in_page;
	const char *text, *code;         /* `code` has the template's line numbers; or NULL */
	const struct form *page;         /* or NULL; its offsets count in `text` */
	const struct language *renderer; /* the language that mostly renders the page */
	bool is_sql;                     /* the page is a label for each of a mapper's statements */
	const char *problem;             /* why some of it was not read, or NULL */
};

/* Whether files with such a name are read as templates, whatever they hold. */
bool template_is_known(const char *path);
/* Whether it may be one: also PHP, and XML, which may be a mapper. */
bool template_is_possible(const char *path);
/* Whether a file of this name, in a folder of templates, is one of any engine. */
bool template_has_ending(const char *path);
/* Whether it makes HTML, in an engine that we read or in another. */
bool template_is_page(const char *path);
/* Whether it is a page whose script is a module. */
bool template_is_component(const char *path);
/* Whether it is of an engine that we do not read, and that escapes what it prints. */
bool template_escapes_unread(const char *path);

struct template_reading template_read(struct arena *arena, const char *path, const char *bytes,
				      size_t len);
void template_release(struct template_reading *reading);
/* The output that holds an offset, or NULL. */
const struct template_output *template_output_at(const template_outputs *outputs, uint32_t offset);
