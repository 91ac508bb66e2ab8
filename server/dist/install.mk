PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
DEB := $(BUILD)/bulkhead_$(VERSION)_amd64.deb
STAGE := $(abspath $(BUILD)/package)

TEST_PACKAGES += systemd pre-commit

.PHONY: install deb test-install
install: all ## install under PREFIX (/usr/local), staged in DESTDIR if given
	install -Ds $(BUILD)/bulkhead '$(ROOT)/bin/bulkhead'
	install -Ds -t '$(ROOT)/lib/bulkhead' $(BUILD)/guest/init $(BUILD)/guest/agent
	install -m 644 -t '$(ROOT)/lib/bulkhead' $(BUILD)/guest/vmlinux $(BUILD)/guest/initrd $(GUEST_IMAGE_TOOL)
	install server/dist/refresh-kernel.sh '$(ROOT)/lib/bulkhead/refresh-kernel'
	echo $(GUEST_MODULES) | install -m 644 /dev/stdin '$(ROOT)/lib/bulkhead/modules'
	sed 's|@PREFIX@|$(PREFIX)|' server/dist/bulkhead.service.in | \
		install -Dm 644 /dev/stdin '$(ROOT)/lib/systemd/system/bulkhead.service'
	sed 's|@PREFIX@|$(PREFIX)|' server/dist/apparmor.in | \
		install -Dm 644 /dev/stdin '$(ROOT)/lib/bulkhead/apparmor'
	install -Dm 644 server/dist/sysusers.conf '$(ROOT)/lib/sysusers.d/bulkhead.conf'
	install -Dm 644 server/dist/tmpfiles.conf '$(ROOT)/lib/tmpfiles.d/bulkhead.conf'
	install -Dm 644 server/dist/completion.bash '$(ROOT)/share/bash-completion/completions/bulkhead'
	sh server/dist/manual.sh $(BUILD)/bulkhead '$(PREFIX)' | \
		install -Dm 644 /dev/stdin '$(ROOT)/share/man/man1/bulkhead.1'
	install -Dm 644 -t '$(ROOT)/share/doc/bulkhead' server/dist/bulkhead.yml server/dist/alerts.yml
	install -Dm 644 -t '$(ROOT)/share/doc/bulkhead/recipes' server/dist/recipes/*
	@find docs -type f -printf '%P\0' | xargs -0I{} install -Dm 644 docs/{} '$(ROOT)/share/doc/bulkhead/{}'

test-install: | $$(TEST_SETUP) ## build a fresh clone from nothing, install it, and review with it
	BULKHEAD_BUILD_AFRESH=1 $(PYTHON) -m pytest tests/e2e/test_install.py -k a_clone_installs

deb: all ## build a Debian package in build/
	@rm -rf '$(STAGE)'
	@$(MAKE) -s install DESTDIR='$(STAGE)/root' PREFIX=/usr
	@install -D server/dist/debian/postinst.sh '$(STAGE)/root/DEBIAN/postinst'
	@install server/dist/debian/prerm.sh '$(STAGE)/root/DEBIAN/prerm'
	@install -Dm 644 /dev/null '$(STAGE)/debian/control'
	@libraries=$$(cd '$(STAGE)' && dpkg-shlibdeps -O root/usr/bin/bulkhead) && \
		sed -e 's/@VERSION@/$(VERSION)/' -e "s/@LIBRARIES@/$${libraries#*=}/" \
			server/dist/debian/control.in >'$(STAGE)/root/DEBIAN/control'
	dpkg-deb --root-owner-group -Zzstd -z3 --build '$(STAGE)/root' $(DEB)
