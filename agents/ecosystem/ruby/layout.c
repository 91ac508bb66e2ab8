#include "agents/ecosystem/layout.h"

/* Rails loads all of app/. */
static enum placement place(const char *path)
{
	return text_starts_with(path, "app/") ? PLACED_IN_PRODUCT : PLACED_ANYWHERE;
}

const struct layout ruby_layout = {
	.place = place,
	.loads_by_class_name = true,
	.test_marks = "RSpec minitest Minitest TestCase _helper\" _helper'",
	.route_marks = "params[ params. Controller Sinatra sinatra Grape::",
	.tests_in_spec = true,
	.autoloaded = "app config",
	.private_folders = "internal Internal private",
	.requirements_only_hint = true,
	.code_names_requirements = true,
	.unimported =
		{.names =
			 "rake puma unicorn thin webrick pg mysql2 sqlite3 bootsnap bcrypt "
			 "sprockets propshaft jbuilder redis kaminari devise haml slim tzinfo-data "
			 "image_processing bundler logger base64 bigdecimal",
		 .parts = "rails rubocop rspec plugin omniauth capistrano solid_"},
	.views = {.controller_suffix = "_controller.rb"},
};
