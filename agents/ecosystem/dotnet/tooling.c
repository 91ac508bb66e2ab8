#include "agents/ecosystem/tooling.h"

#define ENTITY "\\.Entity\\(\"([\\w.]+)\""
#define MEMBER "(?|" ENTITY "|\\.Property<[^(]+\\(\"()(\\w+)\")"
#define DECLARATION                                                                                \
	"^[ \\t]*(?|(?:\\w+ )*(?:class|record|struct|interface) (\\w+)|()((?:\\[.*\\]\\s*){0,8}+)" \
	"public (?:required |virtual "                                                             \
	")*(?:string|bool|byte(?:\\[\\])?|short|int|long|float|double|decimal|Guid|"               \
	"DateTime|DateTimeOffset|DateOnly|TimeOnly|TimeSpan)\\?? "                                 \
	"(\\w+)\\s*\\{\\s*get;\\s*(?:\\w+ )?(?:set|init);)"

static const struct migration_tool migration_tools[] = {
	{
		.command = "dotnet ef migrations add",
		.snapshots = {.files = "*ModelSnapshot.cs",
			      .sources = "*.cs",
			      .member = MEMBER,
			      .declaration = DECLARATION,
			      .space = "\\bnamespace ([\\w.]+)\\s*[;{]",
			      .unmapped = "NotMapped",
			      .ignores = "\\.Ignore\\([^;)]*?(\\w+)\"?\\)"},
		.migrations = "**/Migrations/**/*.cs",
		.migration_mark = "\\bvoid Up\\(MigrationBuilder\\b",
		.undo = "\\bvoid Down\\(",
		.operation = "(?|\\.((?:Add|Drop|Alter|Create|Rename)\\w+)[<(]|\\b(?:name|table): "
			     "*" QUOTED_WORD
			     "|(\\w+) = table\\.Column|\\b(maxLength: \\d+|nullable: \\w+))",
	},
	{0},
};

const struct tooling dotnet_tooling = {
	.migration_tools = migration_tools,
};
