# Turns a registration's keywords into the options of `assay`. Users' values never pass through a CMake list, which
# would split them at semicolons and join them at brackets.

# Reads the calling function's arguments from index `first`. Sets `options` and `arguments` (words, each after
# `separator`), `given_keywords`, and `name` and `program` if they were given.
macro(_assay_read_keywords first own_single_keywords own_list_keywords)
  string(ASCII 31 separator)
  set(flag_keywords CONCURRENT EXCLUSIVE HEAP_COST HIGHER_IS_BETTER LOWER_IS_BETTER NO_DELAYS NO_FREE_STACKS
                    ONLY_AFFECTED REQUIRE_SAME_OUTPUT SHELL)
  set(single_keywords ${own_single_keywords} CAUSAL_PROGRESS DESCRIPTION ENGINE EVENT EXPLAIN_TIME HEAP_SAMPLE ISSUE
                      LAYOUTS MAX_SLOWDOWN METRIC MIN_SPEEDUP ON_INCONCLUSIVE PAIRING PAIRS PRECISION RATE SEED STDIN
                      TIME TIMEOUT WARMUPS WORKING_DIRECTORY)
  set(list_keywords ${own_list_keywords} BUDGET CAUSAL_SPEEDUP CAUSAL_TARGET CLEANUP ENVIRONMENT EXIT_CODES HARNESS
                    INPUTS LABELS OUTPUTS PROFILE SECRET_ENVIRONMENT SETUP)
  set(keywords ${flag_keywords} ${single_keywords} ${list_keywords})
  # FROZEN: the keywords of release 0.1. Those of assay_add_tests are as old as that function.
  set(first_keywords ${own_single_keywords} ${own_list_keywords} BUDGET CAUSAL_PROGRESS CAUSAL_SPEEDUP CAUSAL_TARGET
                     CLEANUP CONCURRENT DESCRIPTION ENGINE ENVIRONMENT EVENT EXCLUSIVE HARNESS HEAP_COST HEAP_SAMPLE
                     HIGHER_IS_BETTER INPUTS ISSUE LABELS LOWER_IS_BETTER MAX_SLOWDOWN METRIC NO_DELAYS NO_FREE_STACKS
                     ON_INCONCLUSIVE PAIRING PAIRS PROFILE RATE REQUIRE_SAME_OUTPUT SECRET_ENVIRONMENT SEED SETUP TIME
                     TIMEOUT WARMUPS WORKING_DIRECTORY)
  set(options "")
  set(arguments "")
  set(given_keywords "")
  unset(name)
  if(${first} EQUAL 0)
    unset(program)
  endif()
  set(keyword "")
  set(previous "")
  set(awaits_value FALSE)

  # A macro has an ARGC and ARGV<n> of its own; only these spellings reach the calling function's.
  set(index ${first})
  while(index LESS ARGC)
    set(variable ARGV${index})
    set(word "${${variable}}")
    math(EXPR index "${index} + 1")
    _assay_is_keyword(is_keyword)
    if(is_keyword)
      _assay_begin_keyword()
    else()
      _assay_take_value()
    endif()
    set(previous "${word}")
  endwhile()
  if(awaits_value AND keyword IN_LIST single_keywords)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: ${keyword} needs a value")
  endif()
  _assay_refuse_together(MIN_SPEEDUP MAX_SLOWDOWN)
  _assay_refuse_together(PRECISION PAIRS)
endmacro()

macro(_assay_refuse_together one other)
  if("${one}" IN_LIST given_keywords AND "${other}" IN_LIST given_keywords)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: ${one} and ${other} exclude each other")
  endif()
endmacro()

macro(_assay_begin_keyword)
  set(keyword "${word}")
  string(TOLOWER "--${keyword}" option)
  string(REPLACE "_" "-" option "${option}")
  string(REGEX REPLACE "^--regex$" "--tests" option "${option}")
  string(REGEX REPLACE "^--targets$" "--target" option "${option}")
  list(APPEND given_keywords ${keyword})
  set(awaits_value TRUE)
  if(keyword IN_LIST flag_keywords)
    string(APPEND options "${separator}${option}")
    set(keyword "")
  endif()
endmacro()

macro(_assay_take_value)
  _assay_refuse_unknown_keyword()
  if(keyword MATCHES "^(NAME|FILTER|DESCRIPTION|METRIC|BUDGET|ISSUE|LABELS|CAUSAL_PROGRESS|CAUSAL_TARGET)$"
     OR keyword MATCHES "^(REGEX|EXCLUDE_TESTS|TEST_LABELS)$")
    _assay_keep_literal(word)
  elseif(keyword MATCHES "^(WORKING_DIRECTORY|HARNESS)$"
         OR (keyword MATCHES "^(INPUTS|STDIN)$" AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${word}"))
    if(NOT IS_ABSOLUTE "${word}" AND NOT word MATCHES "^[$]<")
      set(word "${CMAKE_CURRENT_SOURCE_DIR}/${word}")
    endif()
  elseif(keyword MATCHES "^ON_INCONCLUSIVE$" AND NOT word MATCHES "^(AUTO|SKIP|FAIL)$")
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: ON_INCONCLUSIVE takes AUTO, SKIP or FAIL, not \"${word}\"")
  endif()

  if(keyword MATCHES "^NAME$")
    set(name "${word}")
  elseif(keyword MATCHES "^COMMAND$" AND awaits_value)
    set(program "${word}")
  elseif(keyword MATCHES "^(COMMAND|ARGS)$")
    string(APPEND arguments "${separator}${word}")
  elseif(keyword MATCHES "^(SETUP|CLEANUP)$")
    if(awaits_value)
      _assay_program_expression(word "${separator}${option}-word${separator}")
    endif()
    string(APPEND options "${separator}${option}-word${separator}${word}")
  else()
    string(APPEND options "${separator}${option}${separator}${word}")
    if(keyword MATCHES "^TARGETS$")
      set_property(GLOBAL APPEND PROPERTY _ASSAY_PROGRAMS "${word}")
    endif()
  endif()

  set(awaits_value FALSE)
  if(keyword IN_LIST single_keywords)
    set(keyword "")
  endif()
endmacro()

# After a keyword of many values, a mistyped keyword would quietly become one of them. So a word in capitals is no
# value there, unless it is the first one, the value of an option, a file, or a variable's name.
function(_assay_may_be_value result)
  set(${result} FALSE PARENT_SCOPE)
  if(NOT keyword STREQUAL ""
     AND (awaits_value OR NOT word MATCHES "^[A-Z][A-Z_][A-Z_]+$" OR previous MATCHES "^-"
          OR keyword MATCHES "^SECRET_ENVIRONMENT$" OR EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${word}"))
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# A keyword of one value takes the next word, whatever it is. A keyword that release 0.1 lacked is one only where that
# release refused the word, so every call that it accepted keeps its meaning.
function(_assay_is_keyword result)
  set(${result} FALSE PARENT_SCOPE)
  if(NOT word IN_LIST keywords OR (awaits_value AND keyword IN_LIST single_keywords))
    return()
  endif()
  _assay_may_be_value(may_be_value)
  if(may_be_value AND keyword IN_LIST first_keywords AND NOT word IN_LIST first_keywords)
    message(WARNING "Assay: \"${word}\" after \"${previous}\" is taken as a value of ${keyword}. If it is the keyword, "
                    "move it before ${keyword}. If it is a value, write it as $<1:${word}>.")
    return()
  endif()
  set(${result} TRUE PARENT_SCOPE)
endfunction()

function(_assay_refuse_unknown_keyword)
  _assay_may_be_value(may_be_value)
  if(may_be_value)
    return()
  endif()
  set(remedy "")
  if(NOT keyword STREQUAL "")
    set(remedy " If it is a value of ${keyword}, write it as $<1:${word}>.")
  endif()
  list(SORT keywords)
  list(JOIN keywords ", " known)
  message(FATAL_ERROR "Assay: unknown keyword \"${word}\".${remedy} The keywords here are ${known}.")
endfunction()

# Keeps file(GENERATE) from reading the text in `variable` as a generator expression.
function(_assay_keep_literal variable)
  if(NOT "${${variable}}" MATCHES "^[$]<1:[A-Z_]+>$")
    string(REPLACE "$<" "$<1:$><" literal "${${variable}}")
    set(${variable} "${literal}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the words of the target's emulator, each followed by `glue`; to none if it has no emulator.
function(_assay_emulator_expression target glue result)
  set(words "$<TARGET_PROPERTY:${target},CROSSCOMPILING_EMULATOR>")
  set(${result} "$<$<BOOL:${words}>:$<JOIN:$<TARGET_GENEX_EVAL:${target},${words}>,${glue}>${glue}>" PARENT_SCOPE)
endfunction()

# The name in `variable` becomes the file of the target of that name, if there is one by the end of the project. As in
# add_test, its emulator comes first. `glue` goes between the words.
function(_assay_program_expression variable glue)
  set(word "${${variable}}")
  if(word MATCHES "^[A-Za-z0-9_.:+-]+$")
    _assay_emulator_expression("${word}" "${glue}" emulator)
    set(is_target "$<TARGET_EXISTS:${word}>")
    set(${variable} "$<${is_target}:${emulator}$<TARGET_FILE:${word}>>$<$<NOT:${is_target}>:${word}>" PARENT_SCOPE)
  endif()
endfunction()
