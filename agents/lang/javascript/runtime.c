#include "agents/lang/runtime.h"

const struct runtime javascript_runtime = {
	.on_undefined_name = "throws a `ReferenceError`",
	.on_unset_variable = "throws a `ReferenceError`",
	.on_missing_method = "throws a `TypeError`",
	.on_missing_field = "always reads `undefined`",
	.on_missing_export = "fails as the module loads, or binds `undefined`",
	.on_missing_argument = "throws a `TypeError`",
	.on_extra_argument = "passes a value that is ignored",
	.missing_field_is_empty = true,
	.missing_argument_is_empty = true,
	.ignores_extra_arguments = true,
	.member_probes = "typeof delete expect",
	.statics_are_apart = true,
	.core_types =
		{
			{"String", "\"'`",
			 "anchor at big blink bold charAt charCodeAt codePointAt concat endsWith "
			 "fixed fontcolor fontsize includes indexOf isWellFormed italics "
			 "lastIndexOf length link localeCompare match matchAll normalize padEnd "
			 "padStart repeat replace replaceAll search slice small split startsWith "
			 "strike sub substr substring sup toLocaleLowerCase toLocaleUpperCase "
			 "toLowerCase toString toUpperCase toWellFormed trim trimEnd trimLeft "
			 "trimRight trimStart valueOf"},
			{"Array", "[",
			 "at concat copyWithin entries every fill filter find findIndex findLast "
			 "findLastIndex flat flatMap forEach includes indexOf join keys "
			 "lastIndexOf length map pop push reduce reduceRight reverse shift slice "
			 "some sort splice toLocaleString toReversed toSorted toSpliced toString "
			 "unshift values with"},
			{"Set", "",
			 "add clear delete difference entries forEach has intersection "
			 "isDisjointFrom isSubsetOf isSupersetOf keys size symmetricDifference "
			 "union values"},
			{"Map", "",
			 "clear delete entries forEach get getOrInsert getOrInsertComputed has "
			 "keys set size values"},
		},
	.core_modules =
		{
			{"console", "",
			 "Console assert clear context count countReset createTask debug dir "
			 "dirxml error exception group groupCollapsed groupEnd info log "
			 "memory profile profileEnd table time timeEnd timeLog timeStamp "
			 "trace warn"},
			{"JSON", "", "isRawJSON parse rawJSON stringify"},
			{"Math", "",
			 "E LN10 LN2 LOG10E LOG2E PI SQRT1_2 SQRT2 abs acos acosh asin asinh "
			 "atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 f16round floor "
			 "fround hypot imul log log10 log1p log2 max min pow random round "
			 "sign sin sinh sqrt sumPrecise tan tanh trunc"},
			{"Object", "",
			 "assign create defineProperties defineProperty entries freeze "
			 "fromEntries getOwnPropertyDescriptor getOwnPropertyDescriptors "
			 "getOwnPropertyNames getOwnPropertySymbols getPrototypeOf groupBy "
			 "hasOwn is isExtensible isFrozen isSealed keys preventExtensions "
			 "seal setPrototypeOf values"},
			{"Array", "", "from fromAsync isArray of"},
			{"Date", "", "UTC now parse"},
		},
	.common_members =
		"stringify parse assign resolve reject then catch finally isArray toFixed toString "
		"getTime toISOString message error status addEventListener removeEventListener "
		"getElementById querySelector querySelectorAll preventDefault stopPropagation "
		"appendChild setAttribute getAttribute classList innerHTML textContent "
		"hasOwnProperty apply stack write extname dirname basename readFile readFileSync "
		"writeFile writeFileSync existsSync createReadStream createWriteStream "
		"createElement "
		"removeChild parentNode target headers params query redirect setHeader statusCode "
		"getItem setItem removeItem",
	.promise = "promise",
	.promise_members = "then catch finally constructor should",
	.async_calls = "fetch Promise.all Promise.allSettled Promise.race Promise.any "
		       "fs/promises.read* fs/promises.stat fs.promises.read* fs.promises.stat "
		       "fs-extra.pathExists bcrypt.compare",
	.async_methods =
		"response.json:0 resp.json:0 res.json:0 response.text:0 res.text:0 "
		"request.json:0 req.json:0 response.arrayBuffer:0 response.blob:0 "
		"*.findByPk *.findAndCountAll *.findOrCreate *.findUnique *.findUniqueOrThrow "
		"*.findOneBy *.findOneOrFail prisma.*.findMany prisma.*.findFirst "
		"fs*.pathExists:1",
	.value_calls = "JSON.stringify res.json res.send response.json Object.keys Object.values "
		       "Object.entries Array.isArray",
	.predicate_calls = "filter some every find findIndex findLast sort",
	.printf_calls = "util.format",
	.printf_verbs = "sdifjoOc",
	.on_missing_value = "shows a placeholder in place of a value",
	.ignores_extra_values = true,
	.lenient_calls = "console.log console.info console.warn console.error console.debug",
	.verbatim_calls = "Error TypeError RangeError",
	.placeholder = "${",
	.interpolating_quote = "`",
	.refuses_redeclaration = true,
	.line_enders = ",",
};
