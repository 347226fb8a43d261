# `tfcore plugin new` starts a project from one of these, so the wheel carries their source.
file(GLOB examples plugins/example_*)
install(DIRECTORY ${examples} DESTINATION tfcore/plugin_examples
        FILES_MATCHING PATTERN *.c PATTERN *.py PATTERN __pycache__ EXCLUDE)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/plugins ${TFCORE_PACKAGE_DIR}/plugin_examples SYMBOLIC
     RESULT ignored)
