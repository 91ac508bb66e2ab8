#include "agents/ecosystem/tooling.h"

#define IGNORES(codes) "^[ \\t]*(?:extend[-_])?(?:ignore|disable) *=[^=]*?\\b(?:" codes ")\\b"
#define DJANGO_FILES "*urls.py **/urls/*.py"
#define DJANGO_USE                                                                               \
	"(?:\\{% *url +|\\b(?:reverse|reverse_lazy|redirect)\\(\\s*|LOGIN_(?:REDIRECT_)?URL *= " \
	"*)[\"'](?!admin:)"
#define FLASK_USE "\\burl_for\\(\\s*[\"']"
#define BRACKETS "(\\((?:[^()]++|(?-1))*+\\))"
#define IN_CLASS "^(?: {2}| {4}|\\t)"
#define UP_TO_RENAME "[^)]*new_column_name"

static const struct known_linter linters[] = {
	{"ruff flake8",
	 "py pyi",
	 "pyproject.toml ruff.toml .ruff.toml .flake8 setup.cfg tox.ini",
	 {BY_DEFAULT, "T10 T100 ALL", "ERA ERA001 E800 ALL", "C90 C901 max-complexity ALL"}},
	{"pyflakes", "py", NULL, {BY_DEFAULT}},
	{"pylint",
	 "py",
	 ".pylintrc pylintrc pyproject.toml",
	 {BY_DEFAULT, BY_DEFAULT, NULL, BY_DEFAULT}},
	{0},
};

static const struct route_names route_names[] = {
	/* Django, and its namespaces */
	{DJANGO_FILES, "\\b(?:base)?name *= *" QUOTED_NAME,
	 DJANGO_USE "(?:[\\w-]+:)*([\\w.-]+)[\"']", NULL, NULL},
	{DJANGO_FILES, "(?:^app_name *= *|\\bnamespace *= *|\\binclude\\(\\(.*, *)" QUOTED_NAME,
	 DJANGO_USE "([\\w-]+):(?!/)", NULL, NULL},
	/* Flask, FastAPI and Starlette, and Flask's blueprints */
	{"*.py",
	 "^[ \\t]*@\\w+\\.(?:route|get|post|put|patch|delete)\\((?|.*\\b(?:endpoint|name) *= "
	 "*" QUOTED_NAME "|(?:.*\\n){1,8}?[ \\t]*(?:async )?def (\\w+))",
	 FLASK_USE "(?:\\w*\\.)*(\\w+)[\"']", NULL, NULL},
	{"*.py", "(?:Blueprint\\(\\s*(?:name=)?|register_blueprint\\(.*\\bname=)" QUOTED_NAME,
	 FLASK_USE "(\\w+)\\.", NULL, NULL},
	{0},
};

static const struct migration_tool migration_tools[] = {
	{
		.command = "manage.py makemigrations",
		.models = "models.py *_models.py **/models/**/*.py",
		.model_mark = "\\bdjango\\b",
		.table = "^class (\\w+)",
		.not_stored =
			"managed *= *False|proxy *= *True|\\A.*(?:Form|Serializer|Document)\\)",
		.shared = "abstract *= *True",
		.column =
			"(?|" IN_CLASS "(\\w+)(?::[^=\\n]+)? *= *(?!forms\\.|serializers\\.)"
			"((?:\\w+\\.)*(?!Generic[FR]|ImageSpec)\\w*(?:Field|ForeignKey|"
			"ParentalKey)" BRACKETS ")|\\b(?:Index|UniqueConstraint|CheckConstraint)\\("
			"(?:[^()]|\\([^()]*\\)){0,400}?\\bname=" QUOTED_WORD ")",
		.shape = "(?|\\A(?:\\w+\\.)*(\\w+)|\\b((?:max_length|max_digits|decimal_places)="
			 "\\d+)|"
			 "\\b((?:null|unique|db_index|primary_key)=True))",
		.migrations = "**/migrations/*.py",
		.migration_mark = "migrations\\.Migration\\b",
		.operation =
			"(?|migrations\\.((?!Run|Migration|swappable)\\w+)\\(|\\b(?:\\w+_)?"
			"name=" QUOTED_WORD "|models\\.(\\w+Field|ForeignKey)\\(|\\b(max_length="
			"\\d+|(?:null|unique)=True))",
		.drops = "(?|(?:Remove|Rename)Field\\(\\s*(?:model_name=)?" QUOTED_WORD
			 ",\\s*(?:(?:old_)?name=)?" QUOTED_WORD
			 "|(?:Delete|Rename)Model\\(\\s*(?:(?:old_)?name=)?" QUOTED_WORD ")",
		.parents = "^\\s+dependencies *= *\\[([^\\]]*)",
	},
	{
		.command = "alembic revision --autogenerate",
		.models = "*.py",
		.model_mark = "\\b(?:Column|mapped_column)\\(|\\bMapped\\[|table *= *True",
		.table = "^class (\\w+)",
		.stored_as = "__tablename__ *= *" QUOTED_WORD,
		.not_stored =
			"\\A(?!(?s:.*?)(?:Column\\(|mapped_column\\(|Mapped\\[|table *= *True))",
		.shared = "__abstract__|\\Aclass \\w+(?::|Mixin\\b)",
		.column = IN_CLASS
		"(\\w+)(?|(?::[^=\\n]+)? *= *((?:\\w+\\.)?(?:Column|mapped_column|Field)" BRACKETS
		")"
		"|: *((?:\\w+\\.)?Mapped\\[[^=\\n]*)$)",
		.shape = "(?|\\b((?:String|Numeric)\\([\\d, ]+\\))|"
			 "\\b(unique=True|index=True|nullable=False)|"
			 "\\A(?:\\w+\\.)?Column\\(\\s*(?:[\"']\\w+[\"'],\\s*)?(?:\\w+\\.)?"
			 "((?:Big|Small)?Integer|Text|Boolean|Float|Date|DateTime)\\b)",
		.style = "\\A(?:\\w+\\.)?(\\w+)",
		.migrations = "**/versions/*.py",
		.migration_mark = "^down_revision\\b",
		.undo = "^def downgrade",
		.operation = "(?|op\\.((?:add|drop|alter|create|rename)_\\w+)\\(|Column\\("
			     "\\s*" QUOTED_WORD "|\\b(nullable=\\w+|length=\\d+)"
			     "|\\bsa\\.((?:String|Numeric)\\([\\d, "
			     "]+\\)|(?:Big|Small)?Integer\\b|Text\\b|Boolean\\b|Float\\b))",
		.alters = "batch_alter_table\\(\\s*" QUOTED_WORD,
		.drops = "(?|\\bop\\.(?:drop_column|alter_column(?=" UP_TO_RENAME
			 "))\\(\\s*" QUOTED_WORD ",\\s*" QUOTED_WORD
			 "|()\\bbatch\\w*\\.(?:drop_column|alter_column(?=" UP_TO_RENAME
			 "))\\(\\s*" QUOTED_WORD "|\\bop\\.(?:drop|rename)_table\\(\\s*" QUOTED_WORD
			 ")",
		.revision = "^revision\\b[^=\\n]*= *[\"']([^\"']+)",
		.parents = "^down_revision\\b[^=\\n]*= *(\\([^)]*|.*)",
	},
	{0},
};

const struct tooling python_tooling = {
	.linters = linters,
	.route_names = route_names,
	.migration_tools = migration_tools,
	.switched_off = {IGNORES("F401|unused-import"), IGNORES("T100"), IGNORES("ERA001|E800"),
			 IGNORES("C901")},
	.runners = (const struct runner[]){{"tox", "tox.ini"}, {"nox", "noxfile.py"}, {0}},
	.build_scripts = "setup.py",
	.products = "*.whl",
};
