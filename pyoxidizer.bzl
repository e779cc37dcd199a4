# What PyOxidizer puts into the executable. scripts/build runs this file once for each part, so
# that an edit to Learner repeats only the smallest; docs/building.md has the whole route.
#
#   interpreter  libpython as a static library, and the interpreter's settings as Rust source
#   program      the bytecode that hooks use, with the few modules that Python needs to start
#   commands     the rest of Learner's bytecode, indexed on first use
#   library      the bytecode of the standard library and of click, indexed on first use
#
# The target arrives as --target-triple. Variables: part, distribution (an archive of Python for
# that target), sha256 (of the archive), and packages (the folder of the part's own packages).

PART = VARS["part"]

PACKAGES = {
    "interpreter": [],
    "program": ["learner"],
    "commands": ["learner"],
    "library": ["click"],
}

# Every start reads the index of the program, so what no hook usually needs stays out of it.
FOR_COMMANDS = ["cli", "course", "drill", "methods", "page", "project", "report", "sync", "syntax"]

NEEDED_TO_START = ["__future__", "encodings", "encodings.aliases", "encodings.utf_8"]

NEVER_USED = [
    "curses",
    "dbm",
    "distutils",
    "ensurepip",
    "idlelib",
    "lib2to3",
    "pydoc_data",
    "sitecustomize",
    "test",
    "tkinter",
    "turtle",
    "turtledemo",
    "venv",
]

def belongs_to_part(module):
    if not module.is_stdlib:
        for_commands = any([module.name.startswith("learner." + name) for name in FOR_COMMANDS])
        return PART == "library" or for_commands == (PART == "commands")
    if module.name in NEEDED_TO_START:
        return PART == "program"
    return PART == "library" and module.name.split(".")[0] not in NEVER_USED

def choose_resource(policy, resource):
    if type(resource) == "PythonModuleSource":
        resource.add_include = belongs_to_part(resource)

        # The course's own Python runs these, so it needs their text.
        resource.add_source = resource.name.startswith("learner.course.proof.runtime.")
    elif type(resource) != "PythonExtensionModule":
        resource.add_include = False

def interpreter_config(distribution):
    config = distribution.make_python_interpreter_config()

    # Isolated: no PYTHON* variable, current folder or locale is read, and none is changed.
    config.config_profile = "isolated"
    config.configure_locale = False
    config.utf8_mode = True
    config.parse_argv = False
    config.site_import = False
    config.write_bytecode = False

    # The launcher and learner.boot do this for less.
    config.install_signal_handlers = False
    config.terminfo_resolution = "none"

    config.allocator_backend = "default"
    config.multiprocessing_auto_dispatch = False
    config.multiprocessing_start_method = "none"
    config.sys_frozen = True

    # Native libraries are imported from the folders that they unpack into.
    config.filesystem_importer = True
    return config

def make_resources():
    distribution = PythonDistribution(sha256 = VARS["sha256"], local_path = VARS["distribution"])

    policy = distribution.make_python_packaging_policy()
    policy.resources_location = "in-memory"
    policy.register_resource_callback(choose_resource)

    executable = distribution.to_python_executable(
        name = "learner",
        packaging_policy = policy,
        config = interpreter_config(distribution),
    )
    if PACKAGES[PART]:
        executable.add_python_resources(
            executable.read_package_root(path = VARS["packages"], packages = PACKAGES[PART]),
        )
    else:
        executable.packed_resources_load_mode = "none"
    return executable.to_embedded_resources()

register_target("resources", make_resources, default = True)
resolve_targets()
