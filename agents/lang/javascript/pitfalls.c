#include "agents/lang/pitfalls.h"

const struct pitfalls javascript_pitfalls = {
	.null = "null or undefined",
	.on_null_use = "throws a TypeError",
	.null_cannot_be_unpacked = true,
	.false_members = "length toString toFixed valueOf trim* to*Case split replace* includes "
			 "startsWith endsWith indexOf slice substr* match charAt concat pad*",
	.lookup_calls = "*.find *.findOne *.findByPk *.match *.exec",
	.keyed_calls = "*.get:1",
	.responders = "res response reply resp",
	.final_replies = "*.send *.json *.end *.sendStatus *.render *.redirect *.sendFile",
	.continuations = "next cb callback done",
	.opening_calls = "fs.openSync",
	.closing_methods = "close",
	.borrowing_calls = "fs.readSync fs.writeSync fs.fstatSync fs.fsyncSync",
	.pure_calls = "*.trim:0 *.trimStart *.trimEnd *.toLowerCase *.toUpperCase *.replace:2 "
		      "*.replaceAll:2 *.substring *.substr *.padStart *.padEnd *.toFixed *.concat "
		      "*.slice *.toSorted *.toReversed *.startsWith *.endsWith path.join "
		      "path.resolve encodeURIComponent parseInt parseFloat Math.* *.bind:1 "
		      "decodeURIComponent path.normalize",
	.valued_callbacks =
		"*.filter:1 *.find:1 *.findIndex:1 *.some:1 *.every:1 *.reduce *.sort:1 *.map:1",
	.void_calls = "*.forEach",
	.unthrown = "Error *Error *Exception Promise.reject",
	.method_names = "toLowerCase toUpperCase toString toFixed push indexOf startsWith",
	.index_calls = "*.indexOf:1 *.findIndex:1",
	.reads_call_nothing = true,
	.size_members = "length",
	.boolean_calls = "*.includes *.startsWith *.endsWith *.hasOwnProperty Array.isArray",
	.type_names = "undefined object boolean number bigint string symbol function unknown",
	.compares_collections_by_identity = true,
};
