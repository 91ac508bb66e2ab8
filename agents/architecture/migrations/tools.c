#include "agents/architecture/migrations/tools.h"

#include "agents/code/traits.h"
#include "agents/ecosystem/ecosystem.h"

#define BRACKETS "(\\((?:[^()]++|(?-1))*+\\))"
#define IN_CLASS "^(?: {2}| {4}|\\t)"
#define QUOTED "[\"'](\\w+)[\"']"

const struct migration_tool migration_tools[] = {
	{
		.command = "manage.py makemigrations",
		.models = "models.py **/models/*.py",
		.model_mark = "\\bdjango\\b",
		.table = "^class (\\w+)",
		.not_stored =
			"managed *= *False|proxy *= *True|\\A.*(?:Form|Serializer|Document)\\)",
		.shared = "abstract *= *True",
		.column = IN_CLASS "(\\w+)(?::[^=\\n]+)? *= *(?!forms\\.|serializers\\.)"
				   "((?:\\w+\\.)*(?:\\w*Field|ForeignKey)" BRACKETS ")",
		.shape = "(?|\\A(?:\\w+\\.)*(\\w+)|\\b((?:max_length|max_digits|decimal_places)="
			 "\\d+)|"
			 "\\b((?:null|unique|db_index|primary_key)=True))",
		.migrations = "**/migrations/*.py",
		.migration_mark = "migrations\\.Migration\\b",
		.operation = "(?|migrations\\.((?!Run|Migration|swappable)\\w+)\\(|\\b(?:\\w+_)?"
			     "name=" QUOTED "|models\\.(\\w+Field|ForeignKey)\\(|\\b(max_length="
			     "\\d+|(?:null|unique)=True))",
		.drops = "(?:Remove|Rename)Field\\(\\s*(?:model_name=)?" QUOTED
			 ",\\s*(?:(?:old_)?name=)?" QUOTED,
		.parents = "^\\s+dependencies *= *\\[([^\\]]*)",
	},
	{
		.command = "alembic revision --autogenerate",
		.models = "*.py",
		.model_mark = "\\b(?:Column|mapped_column)\\(|\\bMapped\\[|table *= *True",
		.table = "^class (\\w+)",
		.shared = "__abstract__|\\Aclass \\w+(?::|Mixin\\b)",
		.column = IN_CLASS
		"(\\w+)(?|(?::[^=\\n]+)? *= *((?:\\w+\\.)?(?:Column|mapped_column)" BRACKETS ")"
		"|: *((?:\\w+\\.)?Mapped\\[[^=\\n]*)$)",
		.shape = "(?|\\b((?:String|Numeric)\\([\\d, ]+\\))|\\b(unique=True))",
		.migrations = "**/versions/*.py",
		.migration_mark = "^down_revision\\b",
		.undo = "^def downgrade",
		.operation =
			"(?|op\\.((?:add|drop|alter|create|rename)_\\w+)\\(|Column\\(\\s*" QUOTED
			"|\\b(nullable=\\w+|length=\\d+))",
		.drops = "(?|\\bop\\.drop_column\\(\\s*" QUOTED ",\\s*" QUOTED
			 "|\\bop\\.alter_column\\(\\s*" QUOTED ",\\s*" QUOTED
			 "(?=[^)]*new_column_name)"
			 "|batch_alter_table\\(\\s*" QUOTED
			 ".*\\n(?:.*batch_op.*\\n)*?.*batch_op\\.drop_column\\(" QUOTED ")",
		.revision = "^revision\\b[^=\\n]*= *[\"']([^\"']+)",
		.parents = "^down_revision\\b[^=\\n]*= *(\\([^)]*|.*)",
	},
	{
		.command = "bin/rails generate migration",
		.models = "**/db/schema.rb",
		.table = "^\\s*create_table[ (]" QUOTED,
		.column = "^[ \\t]*t\\.(?!index|check_constraint)\\w+ +" QUOTED "(.*)",
		.implied = {.files = "**/app/models/**/*.rb",
			    .table = "^class (\\w+) < (?:ApplicationRecord|ActiveRecord::Base)",
			    .needs = "^  (?:belongs_to|validates|validates_presence_of|enum)[ "
				     "(]:?(?!password)(\\w++)"
				     "(?!.*(?:foreign_key|acceptance|,\\s*$))(.*)",
			    .supplies = "^[ \\t]*((?:def "
					"|attr_|attribute|has_|store|delegate|alias|mount_)(?:.*,"
					"\\s*\\n)*.*)"},
		.migrations = "**/db/migrate/*.rb",
		.undo = "^\\s*def (?:self\\.)?down\\b",
		.operation = "^\\s*((?:add|remove|rename|change|create|drop)_\\w+|t\\.\\w+)[ "
			     "(][:\"'](\\w+)[\"']?(?:, *[:\"'](\\w+))?",
		.drops = "^\\s*(?:remove_column|rename_column|remove_reference)[ "
			 "(][:\"'](\\w+)[\"']?, *[:\"'](\\w+)",
	},
	{
		.command = "prisma migrate dev",
		.models = "*.prisma",
		.table = "^(?:model|view|enum|type|generator|datasource) +(\\w+)",
		.not_stored = "\\A(?!model)",
		.column = "^[ \\t]+(\\w+)[ "
			  "\\t]+((?:String|Int|BigInt|Float|Decimal|Boolean|DateTime|Json|Bytes|"
			  "\\w+(?=.*@default))\\b.*)",
		.shape = "(?|\\A(\\w+[?\\[]?)|(@unique|@id|@db\\.\\S+))",
		.migrations = "**/migrations/*/migration.sql",
		.operation = "(?|--.*()|(\\w+))",
		.drops = "(?i)ALTER TABLE (?:\\S+\\.)?[\"`]?(\\w+)[\"`]?\\s+(?:DROP|RENAME) COLUMN "
			 "[\"`]?(\\w+)",
	},
};

const size_t migration_tool_count = COUNT_OF(migration_tools);

static bool is_marked(struct source *file, const char *paths, const char *mark)
{
	return file && words_match_path(paths, file->path) &&
	       !(source_path_traits(file) &
		 (TRAIT_TEST | TRAIT_FIXTURE | TRAIT_VENDORED | TRAIT_IGNORED)) &&
	       (!mark || pattern_is_in(mark, source_text(file)));
}

bool tool_owns_migration(const struct migration_tool *tool, struct source *file)
{
	return is_marked(file, tool->migrations, tool->migration_mark);
}

bool tool_owns_models(const struct migration_tool *tool, struct source *file)
{
	return is_marked(file, tool->models, tool->model_mark) && source_is_production(file) &&
	       !words_match_path(tool->migrations, file->path);
}

void tool_read_columns(const struct migration_tool *tool, struct source *file, bool implied,
		       columns *out)
{
	struct arena *arena = &file->view->index->arena;
	const char *text = source_text(file), *end = text + strlen(text);
	auto_vec match_list tables = {0};
	pattern_match_all(&tables, arena, implied ? tool->implied.table : tool->table, text,
			  strlen(text));
	vec_each (table, &tables) {
		size_t len =
			(size_t)((table + 1 < tables.items + tables.len ? table[1].start : end) -
				 table->start);
		auto_vec match_list found = {0};
		if (!pattern_count(tool->not_stored, table->start, len))
			pattern_match_all(&found, arena,
					  implied ? tool->implied.needs : tool->column,
					  table->start, len);
		bool shared = pattern_count(tool->shared, table->start, len);
		vec_each (column, &found)
			vec_push(out,
				 (struct column){file, table->groups[1], column->groups[1],
						 column->groups[2], table->line + column->line - 1,
						 table->line, shared});
	}
}

size_t tool_forward_length(const struct migration_tool *tool, struct source *migration)
{
	const char *text = source_text(migration);
	auto_vec match_list undo = {0};
	pattern_match_all(&undo, &migration->view->index->arena, tool->undo, text, strlen(text));
	return undo.len ? (size_t)(undo.items[0].start - text) : strlen(text);
}

const char *captures_joined(struct index *index, const char *pattern, const char *text, size_t len)
{
	auto_arena struct arena arena = {0};
	auto_vec match_list found = {0};
	auto_strings strings parts = {0};
	pattern_match_all(&found, &arena, pattern, text, len);
	vec_each (match, &found)
		for (size_t i = 1; i < PATTERN_MAX_GROUPS && *match->groups[i]; i++)
			strings_add(&parts, match->groups[i]);
	strings_sort(&parts);
	auto_buf struct buf joined = BUF_INIT(2 * len + 1);
	vec_each (part, &parts)
		buf_printf(&joined, "%s ", *part);
	return arena_copy(&index->arena, buf_text(&joined), joined.len);
}

static char *singular(const char *name)
{
	char *word = package_name_squeeze(name);
	size_t len = strlen(word);
	while (len > 3 && strchr("iesy", word[len - 1]))
		word[--len] = '\0';
	return word;
}

bool tables_match(const char *a, const char *b)
{
	auto_free char *left = singular(a), *right = singular(b);
	return text_equal(left, right);
}
