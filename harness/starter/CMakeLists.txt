# What `assay init` finds in a build, and the lines and files that it proposes.
assay_part(starter LINKS assay_base assay_project_arms assay_project_model assay_workflow)

set(templates action.yml ci/templates/github.yml ci/templates/github-comment.yml ci/templates/gitlab.yml)
list(TRANSFORM templates PREPEND "${Assay_SOURCE_DIR}/")
# Written while configuring, so that the linter finds it before anything is built.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(entries "")
foreach(template IN LISTS templates)
  cmake_path(GET template FILENAME name)
  file(READ "${template}" content)
  string(APPEND entries "{\"${name}\", R\"template(${content})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT ci_templates.inc CONTENT "@entries@" @ONLY)
target_include_directories(assay_starter PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
