# make public    Build the public slice and the site: dist/public-kb and dist/site
# make serve     Preview what would be public
# make check     Run the guard
#   ORG=DIR        the organisation's canon or its fingerprint file, mounted as `org`
#   CONFIG=FILE    the agent-notes TOML that names your read-only roots
#   PUBLISH=IDS    read-only roots to publish too
#   OUT=DIR        where `make public` writes
#   PORT=N         where `make serve` listens

.PHONY: public serve check

public:
	@$(PREPARE); exec kbpublic build "$$@" $${MAKE_OUT:+"--out=$$MAKE_OUT"}

serve:
	@$(PREPARE); exec kbpublic serve "$$@" $${MAKE_PORT:+"--port=$$MAKE_PORT"}

check:
	@$(PREPARE); exec kbpublic check "$$@"

# A value reaches the shell as $MAKE_NAME, and is never expanded by make or pasted into a command.
ARGUMENTS := ORG CONFIG PUBLISH OUT PORT
$(foreach name,$(ARGUMENTS),$(if $(filter undefined,$(origin $(name)))$(strip $(value $(name))),,\
  $(error $(name) is set but empty. Give it a value, or leave it out)))
$(foreach name,$(ARGUMENTS),$(eval export MAKE_$(name) := $$(value $(name))))
unexport $(ARGUMENTS)

# Where kbpublic is not on PATH, `kbpublic init` leaves a launcher in .kbpublic-bin.
PREPARE = \
  PATH=$$PATH:.kbpublic-bin; \
  command -v kbpublic >/dev/null || { \
    echo "kbpublic is not on PATH. Activate the environment that has it." >&2; exit 2; }; \
  set -f; \
  set -- --canon=. $${MAKE_CONFIG:+"--config=$$MAKE_CONFIG"} $${MAKE_ORG:+"--root=org=$$MAKE_ORG"}; \
  for id in $$(printf %s "$$MAKE_PUBLISH" | tr , ' '); do set -- "$$@" "--publish-root=$$id"; done
