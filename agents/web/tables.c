#include "agents/web/tables.h"

#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "base/text.h"

#define MAX_FILES_READ 50
#define MAX_TABLE_BYTES (8 * KIB)

/* The list of columns that follows the table's name, or NULL. The caller frees it. */
static char *columns_at(const char *at, const char *model)
{
	static const char optional[] = "if not exists", around[] = " \t\r\n`\"";
	at += strspn(at, around);
	at += strncasecmp(at, optional, strlen(optional)) == 0 ? strlen(optional) : 0;
	at += strspn(at, around);
	if (strncasecmp(at, model, strlen(model)) != 0)
		return NULL;
	at += strlen(model);
	at += *at == 's';
	at += strspn(at, around);
	size_t len = 1;
	for (int depth = *at == '('; depth && at[len] && len < MAX_TABLE_BYTES; len++)
		depth += (at[len] == '(') - (at[len] == ')');
	return *at == '(' ? xmemdup(at, len) : NULL;
}

struct table_column table_column(struct source *from, const char *model, const char *columns)
{
	static const char start[] = "create table";
	auto_mentions struct mentions mentions = {0};
	auto_free char *plural = xformat("%ss", model);
	const char *table = name_of(plural);
	size_t read = 0;
	mentions_want(&mentions, table);
	mentions_scan(&mentions, from->view->index);
	vec_each (file, mentions_of(&mentions, table)) {
		const char *text = read++ < MAX_FILES_READ && !source_is_test(*file)
					   ? source_text(*file)
					   : NULL;
		for (const char *at = text; at && (at = strcasestr(at, start)); at++) {
			auto_free char *list = columns_at(at + strlen(start), model);
			if (!list)
				continue;
			uint32_t line = 1;
			for (; text < at; text++)
				line += *text == '\n';
			return (struct table_column){*file, line, text_has_word(list, columns)};
		}
	}
	return (struct table_column){0};
}
