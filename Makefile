# `make demo` and `make test` need only Debian and Rust: they install what else is missing.
# Tests are built with optimisation too: see `[profile.test]` in Cargo.toml.

PACKAGES := build-essential pkg-config clang libclang-dev libtesseract-dev libleptonica-dev tesseract-ocr-script-latn
TEST_PACKAGES := eclipse-titan ffmpeg tigervnc-standalone-server tigervnc-tools x11-apps xfonts-base fonts-dejavu-core fonts-liberation2 fonts-dseg fonts-wqy-microhei tesseract-ocr-script-cyrl sox python3-pymodbus python3-serial-asyncio python3-pip chromium
# The tools that lint the teaching page and drive the browser. The page itself needs none.
NODE_TOOLS := tests/browser/node_modules/.bin
SCRIPTS := src/teach/page/*.js tests/browser/*.mjs

.PHONY: build deb windows demo test night fuzz bench lint

build:
	@.ci/install-packages $(PACKAGES)
	cargo build --release --locked

demo: build
	target/release/tapsheet run workbooks/suite.xlsx --rig sim

test: $(NODE_TOOLS)
	@.ci/install-packages $(PACKAGES) $(TEST_PACKAGES)
	@.ci/fetch-test-model
	cargo test --locked

night: build
	cargo test --locked --test it a_whole_night -- --ignored --nocapture

# `make fuzz FUZZ="600 xlsx ods"` gives ten minutes to each of two targets.
FUZZ := 120
fuzz:
	@.ci/install-packages $(PACKAGES) libclang-rt-dev
	fuzz/run $(FUZZ)

# As in `make bench ONLY="report teach"`: only the rows whose names hold one of these words.
bench: build
	@.ci/install-packages $(TEST_PACKAGES)
	@.ci/fetch-test-model
	@cargo bench --quiet --locked --bench speed -- $(ONLY)

# Both leave their package in target/packages.
deb: build
	@.ci/install-packages jq
	packaging/deb

windows:
	@.ci/install-packages build-essential gcc-mingw-w64-x86-64 jq zip
	packaging/windows

lint: $(NODE_TOOLS)
	@.ci/install-packages $(PACKAGES) cppcheck shellcheck python3-pip
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	cargo clippy --locked --all-targets --no-default-features -- -D warnings
	cppcheck --quiet --error-exitcode=1 --enable=warning,portability src/model/export/ttcn
	$(NODE_TOOLS)/prettier --check --print-width 120 $(SCRIPTS)
	$(NODE_TOOLS)/tsc --project tests/browser
	$(NODE_TOOLS)/eslint --config tests/browser/eslint.config.mjs $(SCRIPTS)
	shellcheck $$(grep -rlE '^#!.*sh$$' .ci fuzz packaging training)
	training/lint

$(NODE_TOOLS): tests/browser/package-lock.json
	@command -v npm >/dev/null || .ci/install-packages nodejs npm
	cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
