#include "agents/lang/pitfalls.h"

const struct pitfalls python_pitfalls = {
	.null = "None",
	.on_null_use = "raises an AttributeError or a TypeError",
	.null_members = "__*",
	.null_cannot_be_unpacked = true,
	.lookup_calls =
		"re.match re.search re.fullmatch *.first *.fetchone *.one_or_none os.getenv",
	.keyed_calls = "*.get:1",
	.reply_makers =
		"flask.redirect flask.jsonify flask.make_response flask.render_template "
		"flask.send_file flask.Response django.shortcuts.redirect django.shortcuts.render "
		"rest_framework.response.Response fastapi.responses.* starlette.responses.* "
		"aiohttp.web.HTTP* aiohttp.web.json_response werkzeug.exceptions.[A-Z]*",
	.opening_calls = "open io.open codecs.open gzip.open tarfile.open zipfile.ZipFile "
			 "socket.socket tempfile.mkstemp",
	.lasting_calls = "tempfile.mkstemp",
	.closing_methods = "close __exit__ detach",
	.borrowing_calls =
		"json.load json.dump pickle.load pickle.dump yaml.* shutil.copyfileobj print",
	.pure_calls = "*.strip *.lstrip *.rstrip *.lower *.upper *.removeprefix *.removesuffix "
		      "*.splitlines *.startswith *.endswith *.replace:2 sorted reversed "
		      "os.path.join os.path.abspath os.path.normpath os.path.expanduser *.order_by "
		      "*.select_related *.prefetch_related *.astimezone "
		      "os.path.realpath os.path.dirname os.path.basename os.path.expandvars re.sub "
		      "*.parse.quote *.parse.unquote *.parse.urljoin *.splitext *.casefold *.zfill "
		      "min max abs round dataclasses.replace *.to_bytes Path pathlib.Path",
	.pure_on_variables = "qs.filter *queryset.filter *.exclude *.replace",
	.void_calls = "*.sort:0 *.reverse:0 random.shuffle",
	.valued_methods = "get pop popitem setdefault read readline copy throw keys values items "
			  "__enter__ __aenter__ __iter__ __next__ __len__ __getitem__ __contains__ "
			  "__eq__ __hash__ __str__ __repr__ __getattr__",
	.unthrown = "*Error *Exception Http404 PermissionDenied HttpResponse* JsonResponse",
	.on_wrong_unpacking = "raises a `ValueError`",
	.method_names =
		"lower upper strip lstrip rstrip splitlines startswith endswith append setdefault",
	.reads_call_nothing = true,
	.compares_collections_by_identity = true,
	.joins_adjacent_texts = true,
	.adds_only_text_to_text = true,
	.throws_only_errors = true,
	.fragile_collections = "*",
	.size_calls = "len",
	.boolean_calls = "isinstance hasattr callable *.startswith *.endswith",
};
