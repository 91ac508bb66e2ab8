#include <ctype.h>

#include "agents/ecosystem/dotnet/services.h"
#include "agents/ecosystem/dotnet/views.h"
#include "agents/ecosystem/layout.h"
#include "agents/job/path_traits.h"

static bool is_named_for_tests(const struct package *project)
{
	return words_match_path("*Test.csproj *Tests.csproj *Tests.*.csproj *.Test.*.csproj "
				"*.Specs.csproj *Testing.csproj",
				project->manifest->path) &&
	       !strstr(source_text(project->manifest), "Microsoft.NET.Sdk.Web");
}

/* Code is compiled into a product only if that product's project names its project or folder. */
static unsigned traits_of_project(const struct package *project)
{
	if (!project || !*project->folder || !is_named_for_tests(project))
		return 0;
	struct view *view = project->manifest->view;
	auto_free char *key = xformat("test project:%s", project->manifest->path);
	const struct package *user = map_get(&view->memo, key);
	if (!user) {
		user = project;
		vec_each (other, view_packages(view, FAMILY_DOTNET))
			if (!is_named_for_tests(other) &&
			    !(path_traits(other->manifest->path) & TRAIT_TEST) &&
			    (path_is_under(project->folder, other->folder) ||
			     strstr(source_text(other->manifest),
				    path_name(project->manifest->path))))
				user = other;
		map_put(&view->memo, key, (void *)user);
	}
	return TRAIT_TEST | (user == project ? TRAIT_SETTLED : 0);
}

static unsigned traits_of(struct source *file)
{
	const char *path = file->path;
	unsigned traits = 0;
	if (words_match_path("*.Designer.cs *.designer.cs *.g.cs *.g.i.cs *.generated.cs "
			     "*.Generated.cs *ModelSnapshot.cs",
			     path))
		traits |= TRAIT_GENERATED;
	if (words_match_path("**/obj/Debug/** **/obj/Release/**", path))
		traits |= TRAIT_BUILD_OUTPUT;
	if (isdigit((unsigned char)*path_name(path)) && strstr(path, "Migration"))
		traits |= TRAIT_AUXILIARY;
	if (strstr(path, "Test") || strstr(path, "Specs"))
		traits |= traits_of_project(view_package_of(file->view, FAMILY_DOTNET, path));
	return traits;
}

const struct layout dotnet_layout = {
	.traits_of = traits_of,
	.is_service = dotnet_is_service,
	.test_marks = "[Fact [Theory [Test] [TestCase [TestMethod Xunit NUnit",
	.route_marks = "[Http [Route( [ApiController] Controller PageModel .MapGet( .MapPost(",
	.views = {.find = dotnet_find_view,
		  .renderer_of = dotnet_find_renderer,
		  .model = "Model",
		  .shared = "ViewBag ViewData TempData"},
	.loads = LOADS_FOLDERS,
	.expects_cycles = true,
	.spans_archives = true,
	.shares_requirements = true,
	.requirements_only_hint = true,
	.imports_name_namespaces = true,
	.code_names_requirements = true,
	.unimported =
		{.parts = "Analyzer StyleCop SourceGenerator Sinks. Enrichers. Native runtime. "
			  "SQLitePCLRaw coverlet runner Adapter Swashbuckle EntityFrameworkCore "
			  "AspNetCore Extensions. Instrumentation Exporter Fody .Tools"},
};
