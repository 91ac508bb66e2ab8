#include "agents/ecosystem/layout.h"

static bool publishes(struct source *file, const struct package *package)
{
	return text_equal(source_stem(file), "__init__") ||
	       (package && library_publishes(file, package) && !strstr(file->path, "/_"));
}

static bool is_underscored(const char *name)
{
	return name && name[0] == '_' && name[1] != '_' && name[1] &&
	       !text_starts_with(name, "_version");
}

static bool reaches_in(struct source *importer, struct import *import)
{
	const struct destination *destination = import_destination(importer, import);
	if (!destination->package || destination->kind == DESTINATION_STANDARD ||
	    path_folder_among(importer->path, destination->package))
		return false;
	/* Scripts in one folder belong together. */
	if (destination->file &&
	    text_equal(source_folder(destination->file), source_folder(importer)))
		return false;
	const char *inner = strstr(import->module, "._");
	return is_underscored(import->name) || (inner && is_underscored(inner + 1));
}

const struct layout python_layout = {
	.index_stem = "__init__",
	.stub_extension = "pyi",
	.test_marks = "pytest unittest TestCase test_client TestClient",
	.route_marks = "request .route( @app. @router. urlpatterns RequestHandler "
		       "queryStringParameters",
	.publishes = publishes,
	.reaches_in = reaches_in,
	.inline_manifest = "# /// script",
	.notebooks = "ipynb qmd Rmd pyx pxd",
	.namespaces = {.names = "azure google zope jaraco sphinxcontrib backports",
		       .common_parts = "core common auth oauth2 api api_core protobuf rpc type "
				       "exceptions interface"},
	.declared_in = DECLARED_IN_ANY_MANIFEST,
	.shares_requirements = true,
	.folds_underscores = true,
	.unimported =
		{.names = "pip setuptools wheel build twine tox nox black ruff isort mypy pyright "
			  "pylint "
			  "coverage pre-commit bandit gunicorn uvicorn daphne hypercorn waitress "
			  "uwsgi "
			  "gevent eventlet uvloop httptools lxml html5lib openpyxl xlrd xlsxwriter "
			  "pyarrow "
			  "tzdata certifi cryptography bcrypt argon2-cffi pillow python-multipart "
			  "email-validator python-dotenv greenlet asyncpg aiosqlite redis hiredis "
			  "alembic "
			  "ipython ipykernel jupyter colorama typing-extensions importlib-metadata "
			  "whitenoise cython sentencepiece accelerate",
		 .parts = "types- -stubs pytest flake8 sphinx mkdocs plugin psycopg mysql "
			  "opentelemetry-instrumentation"},
	.route_table = "urls.py",
	.model_holders = "prisma",
};
