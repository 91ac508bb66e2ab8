rank: 3
marks: package.json
image: node
sources: "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts"
manifests: package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock
  bun.lock* .npmrc .yarnrc* .pnpmfile.* *.patch node_modules
keep: node_modules

version:
  - {in: .nvmrc .node-version /.nvmrc /.node-version, find: '^v?(\d+)', says: "Node {{}}"}
  - {in: /.tool-versions, find: '^nodejs (\d+)', says: "Node {{}}"}
  - {in: package.json, find: '^volta\.node=(\d+)', says: "Node {{}}"}
  # Only even versions are kept up.
  - {in: /.github/workflows/*, find: '\.node(?:[-_]versions?)?=v?([1-9][02468])(?:\.[\dx.]+)?$', take: newest, says: "Node {{}}"}
  - {in: package.json, find: '^engines\.node=(?:>= *(?=2[3-9]|[3-9]\d)|[~^]?(?!.*\|\|))(\d\d)\b', says: "Node {{}}"}
  - value: "22"
conda: nodejs={{version}}
debian: nodejs npm
system: gcc g++ libc6-dev python3

registry: |
  [ -z "$REGISTRY_NPM" ] || export npm_config_registry="$REGISTRY_NPM/" pnpm_config_registry="$REGISTRY_NPM/" \
    YARN_REGISTRY="$REGISTRY_NPM/" YARN_NPM_REGISTRY_SERVER="$REGISTRY_NPM" YARN_UNSAFE_HTTP_WHITELIST='*.registry.internal'
environment: |
  export npm_config_prefer_offline=true npm_config_prefix=~/.local HUSKY=0 PUPPETEER_SKIP_DOWNLOAD=1 \
    CYPRESS_INSTALL_BINARY=0 YARN_NODE_LINKER=node-modules YARN_GLOBAL_FOLDER=~/.cache/yarn YARN_ENABLE_TELEMETRY=0 \
    npm_config_store_dir=~/.cache/pnpm-store pnpm_config_store_dir=~/.cache/pnpm-store npm_config_loglevel=error
  [ ! -d /opt/toolchain/include/node ] || export npm_config_nodedir=/opt/toolchain

pnpm:
  - {in: package.json /package.json, find: '^packageManager=pnpm@([\d.]+)', says: "pnpm {{}}"}
  - {in: pnpm-lock.yaml, raw: true, find: '^lockfileVersion: ''?6', value: "8", says: pnpm 8}
  - {in: pnpm-lock.yaml, raw: true, find: '^lockfileVersion: ''?5', value: "7", says: pnpm 7}
  - {in: pnpm-lock.yaml, value: "10", says: pnpm 10}
yarn:
  - {in: package.json, find: '^packageManager=yarn@([2-9][\d.]+)', value: "@yarnpkg/cli-dist@{{}}", says: "Yarn {{}}"}
  - {in: yarn.lock, find: '^__metadata:', value: "@yarnpkg/cli-dist@4", says: Yarn 4}
  - {in: yarn.lock, value: yarn@1, says: Yarn 1}
install:
  - if: pnpm
    value: |
      npm install --global pnpm@{{pnpm}}
      pnpm install --reporter=append-only
  - if: yarn
    value: |
      npm install --global {{yarn}}
      [ -z "$REGISTRY_NPM" ] || sed -i -E "s#https://registry\.(yarnpkg\.com|npmjs\.org)#$REGISTRY_NPM#" yarn.lock
      yarn install
  - in: bun.lock bun.lockb
    says: Bun
    value: |
      npm install --global bun
      BUN_INSTALL_CACHE_DIR=~/.cache/bun bun install
  - {in: package-lock.json npm-shrinkwrap.json, value: npm ci, says: npm}
  - value: npm install --no-package-lock
script:
  - {in: package.json, find: '^scripts\.(test)=(?!.*no test specified)'}
  - {in: package.json, find: '^scripts\.(test[:-](?:unit|ci|node)|tests|unit)=', says: "the script `{{}}`"}
# A script may end by starting another, to which npm hands options only after a `--`.
inner:
  - {in: package.json, find: '^scripts\.{{script}}=.*\b(?:npm run|(?:yarn|pnpm)(?: run)?) ([\w:-]+)$'}
dashes:
  - {in: package.json, find: '^scripts\.{{script}}=.*\bnpm run [\w:-]+$', value: "-- "}
delegates:
  - {in: package.json, find: '^scripts\.{{script}}=.*\b(npm|yarn|pnpm|run-[sp])\b'}
runner:
  - {in: package.json, find: '^scripts\.(?:{{script}}|{{inner}})=.*\b(vitest|jest)\b[^&|;\n]*$'}
  - {in: package.json, find: '^scripts\.{{script}}=.*\b(?:react-scripts test)\b[^&|;\n]*$', value: jest}
  - {in: package.json, find: '^scripts\.(?:{{script}}|{{inner}})=.*\b(nyc)\b'}
  - {in: package.json, if: delegates, unless: inner, find: '^scripts\.[^=]*=.*\b(nyc)\b'}
  - {in: package.json, find: '^devDependencies\.(?:vitest|jest)=', value: unknown}
  - {unless: script, value: unknown}
  - value: v8
# Without these there is only no coverage, so their failure is passed over.
coverage_tool: |
  case {{runner}} in
  v8) npm install --global --fetch-retries=0 c8@8 || true ;;
  vitest) [ -e node_modules/@vitest/coverage-v8 ] || [ -e node_modules/@vitest/coverage-istanbul ] || {
      npm install --global --fetch-retries=0 --legacy-peer-deps "@vitest/coverage-v8@$(node -p 'require("vitest/package.json").version')" &&
        mkdir -p node_modules/@vitest && mv ~/.local/lib/node_modules/@vitest/coverage-v8 node_modules/@vitest; } || true ;;
  esac
rebuild:
  - {in: pnpm-workspace.yaml, value: npm run --if-present build}
  - {in: package.json, find: '^workspaces[.=]', value: npm run --if-present build}
  # Only tests that load what is built are worth the wait.
  - in: package.json
    find: '^scripts\.build='
    value: |
      ! grep -rqsE "[\"'](\.\./)+(dist|build|lib|out)[/\"']|[\"']\.\./?[\"']" test tests __tests__ spec || npm run build
hooks:
  - {in: package.json, find: '^scripts\.(preinstall|install|postinstall|prepare)=', take: all, value: "npm run --if-present --ignore-scripts {{}};"}
refresh: |
  {{hooks}}
  {{rebuild}}
setup: |
  {{install}}
  {{coverage_tool}}{{rebuild}}
test:
  - {if: script, value: "npm run {{script}} -- $COVERAGE_OPTIONS"}
  - {in: pnpm-workspace.yaml, value: pnpm --recursive --no-bail --stream --reporter-hide-prefix --workspace-concurrency=1 run test, says: the workspaces}
  - {in: package.json, find: '^workspaces[.=]', value: npm run test --workspaces --if-present, says: the workspaces}

measure: |
  case {{runner}} in
  v8) export NODE_V8_COVERAGE="$COVERAGE_DIR" ;;
  jest) COVERAGE_OPTIONS="{{dashes}}--coverage --coverageReporters=lcovonly --coverageThreshold={} --coverageDirectory=$COVERAGE_DIR" ;;
  vitest) COVERAGE_OPTIONS="{{dashes}}--coverage.enabled --coverage.reporter=lcovonly --coverage.reportsDirectory=$COVERAGE_DIR/report" ;;
  esac
coverage: |
  case {{runner}} in
  v8) PATH=$PATH:node_modules/.bin c8 report --temp-directory "$COVERAGE_DIR" --reporter=text-lcov --check-coverage=false ;;
  nyc) node_modules/.bin/nyc report --reporter=text-lcov --check-coverage=false ;;
  *) find "$COVERAGE_DIR" -name lcov.info -exec cat {} + ;;
  esac
covers_only_loaded: "yes"
incidental: '^(?:this\.)?_*(?:console|log|logger)\.\w+\(|^debug\(|^debugger'
declares: '^[ \t]*(?:x?it|x?test|specify)(?:\.(?:skip|only|todo|concurrent|serial|failing|fails))*\(\s*["''`](.+?)["''`]\s*[,)]'
skips: '\b(?:x(?:it|test|describe)\(|\w+\.(?:skip|skipIf|todo|only|failing|fails)\b|\b(?:skip|todo): )'
