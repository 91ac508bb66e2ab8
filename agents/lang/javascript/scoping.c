#include "agents/syntax/scoping.h"

static const struct library_base bases[] = {
	{"Error TypeError RangeError",
	 "captureStackTrace cause code errno message stack stackTraceLimit"},
	{"events node:events events.EventEmitter node:events.EventEmitter",
	 "addListener captureRejection* defaultMaxListeners domain emit errorMonitor eventNames "
	 "getMaxListeners listenerCount listeners off on once prependListener prependOnceListener "
	 "rawListeners removeAllListeners removeListener setMaxListeners _events _eventsCount "
	 "_maxListeners"},
	{"react.Component react.PureComponent",
	 "context defaultProps displayName forceUpdate isReactComponent isPureReactComponent "
	 "propTypes props refs setState state updater _react*"},
	{0},
};

const struct scoping javascript_scoping = {
	.has_block_scopes = true,
	.declares_exports = true,
	.builtins =
		"AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt "
		"BigInt64Array BigUint64Array Blob Boolean BroadcastChannel Buffer "
		"ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy Crypto "
		"CryptoKey CustomEvent DOMException DataView Date DecompressionStream Error "
		"EvalError Event EventTarget File FinalizationRegistry Float32Array "
		"Float64Array FormData Function Headers Infinity Int16Array Int32Array "
		"Int8Array Intl JSON Map Math MessageChannel MessageEvent MessagePort NaN "
		"Number Object Performance PerformanceEntry PerformanceMark PerformanceMeasure "
		"PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming "
		"Promise Proxy RangeError ReadableByteStreamController ReadableStream "
		"ReadableStreamBYOBReader ReadableStreamBYOBRequest "
		"ReadableStreamDefaultController ReadableStreamDefaultReader ReferenceError "
		"Reflect RegExp Request Response Set SharedArrayBuffer String SubtleCrypto "
		"Symbol SyntaxError TextDecoder TextDecoderStream TextEncoder TextEncoderStream "
		"TransformStream TransformStreamDefaultController TypeError URIError URL "
		"URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap "
		"WeakRef WeakSet WebAssembly WritableStream WritableStreamDefaultController "
		"WritableStreamDefaultWriter atob btoa clearImmediate clearInterval "
		"clearTimeout console crypto decodeURI decodeURIComponent encodeURI "
		"encodeURIComponent escape eval fetch global globalThis isFinite isNaN "
		"parseFloat parseInt performance process queueMicrotask setImmediate "
		"setInterval setTimeout structuredClone undefined unescape arguments require "
		"module exports __dirname __filename",
	.maybe_provided =
		"window self top parent opener frames document navigator location history screen "
		"localStorage sessionStorage indexedDB caches customElements crypto Crypto "
		"CryptoKey SubtleCrypto alert confirm prompt open close print focus blur scroll "
		"scrollTo scrollBy scrollX scrollY pageXOffset pageYOffset innerWidth innerHeight "
		"outerWidth outerHeight devicePixelRatio visualViewport origin event "
		"getComputedStyle getSelection matchMedia addEventListener removeEventListener "
		"dispatchEvent postMessage onmessage importScripts clients createImageBitmap "
		"reportError isSecureContext speechSynthesis request*Callback cancel*Callback "
		"*AnimationFrame Window Document DocumentFragment Node NodeList NodeFilter Element "
		"Text Comment Range Selection ShadowRoot Image ImageData ImageBitmap Audio Option "
		"File FileList FileReader FileSystem* FontFace Path2D Notification Worker "
		"SharedWorker ServiceWorker* WebSocket EventSource DataTransfer ClipboardItem "
		"Storage Navigator Location Touch Animation KeyframeEffect OffscreenCanvas Canvas* "
		"HTML* SVG* CSS* DOM* XML* XPath* XSLT* IDB* RTC* GPU* WebGL* webkit* Media* "
		"AudioContext AudioWorklet* Speech* PublicKeyCredential *Event *Observer Iterator "
		"Temporal Float16Array SuppressedError *DisposableStack URLPattern Deno Bun chrome "
		"browser define Highlight Sanitizer cookieStore navigation scheduler trustedTypes "
		"ActiveXObject $ Audio* Video* Performance* Geolocation* Payment* USB* Bluetooth* "
		"Serial* HID* MIDI* XR* Gamepad* Push* Presentation* Credential* Authenticator* "
		"Permission* Navigat* Web[A-Z]* *Node *Detector *Decoder *Encoder *GlobalScope "
		"*AudioContext *Sensor Text[A-Z]* Touch* Image* Attr CharacterData CDATASection "
		"DocumentType NamedNodeMap NodeIterator TreeWalker ProcessingInstruction "
		"StaticRange StyleSheet* FontFaceSet ValidityState Cache CacheStorage Lock "
		"LockManager History Screen* Clipboard VTTCue ViewTransition ElementInternals "
		"AsyncIterator frameElement moveBy moveTo resizeBy resizeTo screenX screenY "
		"screenLeft screenTop show*Picker skipWaiting registerProcessor gtag ga fbq "
		"dataLayer _paq _gaq grecaptcha GM GM_* unsafeWindow jQuery React JSX NodeJS gc "
		"defineProps defineEmits defineExpose defineOptions defineSlots defineModel "
		"withDefaults $state $derived $effect $props $localize __*",
	.test_globals =
		"describe context suite it test specify xit xdescribe fit fdescribe expect assert "
		"should before after beforeEach afterEach beforeAll afterAll setup teardown "
		"suiteSetup suiteTeardown jest jasmine spyOn fail pending vi cy Cypress QUnit "
		"expectTypeOf assertType onTestFailed onTestFinished vitest chai sinon bench",
	.global_objects = "global globalThis window self",
	.providing_files =
		".eslintrc* eslint.config.* .jshintrc biome.json* .oxlintrc.json webpack*.js "
		"webpack*.ts vite.config.* rollup.config.* jest.config.* *.d.ts",
	.type_files = "*.d.ts",
	.importing_files = "nuxt.config.* nitro.config.* wxt.config.* auto-imports.d.ts",
	.argument_readers = "arguments",
	.probes = "typeof",
	.missing_name_errors = "ReferenceError",
	.scope_openers = "eval with_statement importScripts",
	.object_members =
		"constructor prototype __proto__ name length call apply bind hasOwnProperty "
		"isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf",
	.library_bases = bases,
	.empty_bases = "Object",
	.class_openers = "assign extend defineProperty defineProperties setPrototypeOf Proxy",
	.object_fillers = "assign assignIn extend extendObservable merge defaults defineProperty "
			  "defineProperties setPrototypeOf inherits *[mM]ixin*",
	.class_patchers = ".prototype[ .prototype, .prototype)",
	.exiting_calls = "process.exit",
};
