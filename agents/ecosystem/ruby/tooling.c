#include "agents/ecosystem/tooling.h"

#include "agents/ecosystem/ruby/routes.h"

static const struct known_linter linters[] = {
	{"rubocop standardrb", "rb", ".rubocop.yml", {NULL, BY_DEFAULT, NULL, BY_DEFAULT}},
	{0},
};

static const struct route_names route_names[] = {
	/* Rails */
	{"**/config/routes.rb **/config/routes/*.rb", NULL,
	 "(?:(?<![.@:])|(?<=helpers\\.|routes\\.|Routes\\.|main_app\\.))\\b(\\w+)_(?:path|url)\\b(?"
	 "!:)",
	 "_path _url", rails_list_routes},
	{0},
};

static const struct migration_tool migration_tools[] = {
	{
		.command = "bin/rails generate migration",
		.models = "**/db/schema.rb",
		.table = "^\\s*create_table[ (]" QUOTED_WORD,
		.column = "^[ \\t]*t\\.(?!index|check_constraint)\\w+ +" QUOTED_WORD "(.*)",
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
			     "(][:\"'](\\w+)[\"']?(?:, *[:\"'](\\w++)(?! *=>))?",
		.alters = "\\bchange_table[ (][:\"'](\\w+)",
		.drops = "^[ \\t]*(?|(?:remove_columns?|rename_column|remove_reference)[ (]"
			 "[:\"'](\\w+)[\"']?, *[:\"'](\\w+)|()t\\.(?:remove|rename)[ (][:\"'](\\w+)"
			 "|(?:drop|rename)_table[ (][:\"'](\\w+))",
		.is_numbered = true,
	},
	{0},
};

const struct tooling ruby_tooling = {
	.linters = linters,
	.route_names = route_names,
	.migration_tools = migration_tools,
	.build_scripts = "Rakefile extconf.rb",
};
