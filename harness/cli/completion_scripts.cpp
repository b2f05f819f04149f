#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "harness/cli/completion.hpp"

namespace assay {
namespace {

using CompletionKind = Completion::Kind;

// Needs nothing of the bash-completion package. @NAME@ marks what is filled in.
constexpr std::string_view kBashScript = R"bash(# Completes `assay` in bash. Made by `assay completion bash`.
_assay() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} options='' offer=''
  # Bash splits --option=value into three words.
  if [[ $word == = ]]; then word=''; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi

  case ${COMP_WORDS[1]} in
@COMMANDS@  esac

  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    offer='@NAMES@ --help --version'
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
    [[ $before == -- && $offer == :commands ]] || offer=:files
  elif [[ $word == -* ]]; then
    offer=$options
  fi

  COMPREPLY=()
  case $offer in
    :files) compopt -o default ;;
    :folders) compopt -o dirnames ;;
    :commands) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -c -- "$word") ;;
    :revisions)
      local revision
      while read -r revision; do
        if [[ $revision == "$word"* ]]; then COMPREPLY+=("$(printf %q "$revision")"); fi
      done < <(@REVISIONS@)
      ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word") ;;
  esac
}
complete -F _assay assay
)bash";

constexpr std::string_view kZshScript = R"zsh(#compdef assay
# Completes `assay` in zsh. Made by `assay completion zsh`.
_assay_revisions() {
  compadd "$@" -- ${(f)"$(@REVISIONS@)"}
}

_assay() {
  if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    local -a subcommands=(
@NAMES@      '--help:List the commands'
      '--version:Name this release'
    )
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
@COMMANDS@  esac
}

# Loaded from fpath, this file is the body of _assay; sourced, it has to register itself.
if [[ $funcstack[1] == _assay ]]; then _assay "$@"; else compdef _assay assay; fi
)zsh";

constexpr std::string_view kFishPreamble = R"(# Completes `assay` in fish. Made by `assay completion fish`.
function __assay_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
complete -c assay -f
complete -c assay -n __fish_use_subcommand -l help -d 'List the commands'
complete -c assay -n __fish_use_subcommand -l version -d 'Name this release'
)";

std::string filled_script(std::string_view script, const std::string& names, const std::string& commands) {
  const std::string text = replace_all(replace_all(script, "@REVISIONS@", kListRevisions), "@NAMES@", names);
  return replace_all(text, "@COMMANDS@", commands);
}

std::string bash_offer(const Completion& completion) {
  switch (completion.kind) {
    case CompletionKind::files:
      return ":files";
    case CompletionKind::folders:
      return ":folders";
    case CompletionKind::commands:
      return ":commands";
    case CompletionKind::revisions:
      return ":revisions";
    default:
      return completion.choices;
  }
}

std::string bash_command(const Subcommand& subcommand) {
  std::string options = "--help";
  std::string values;
  for (const auto& option : subcommand.options) {
    options += " " + option.name;
    if (option.value_name.empty()) continue;
    const std::string pattern =
        option.short_name.empty() ? option.name : option.short_name + " | " + option.name;
    values += fmt::format("        {}) offer='{}' ;;\n", pattern, bash_offer(completion_of_value(option)));
  }
  return fmt::format(
      "    {})\n      options='{}'\n      case $before in\n{}        *) offer='{}' ;;\n      esac\n      "
      ";;\n",
      subcommand.name, options, values, bash_offer(completion_of_operands(subcommand)));
}

std::string zsh_quoted(std::string_view text) { return "'" + replace_all(text, "'", "'\\''") + "'"; }

// For a description within a specification of _arguments.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (contains("\\[]:", {&letter, 1})) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string zsh_action(const Completion& completion) {
  switch (completion.kind) {
    case CompletionKind::choices:
      return "(" + zsh_escaped(completion.choices) + ")";
    case CompletionKind::files:
      return "_files";
    case CompletionKind::folders:
      return "_files -/";
    case CompletionKind::commands:
      return "_command_names -e";
    case CompletionKind::revisions:
      return "_assay_revisions";
    default:
      return " ";
  }
}

std::string zsh_option(const Option& option, const std::string& name) {
  std::string text = (option.repeatable ? "*" : "") + name;
  if (option.value_name.empty()) return zsh_quoted(fmt::format("{}[{}]", text, zsh_escaped(option.help)));
  return zsh_quoted(fmt::format("{}{}[{}]:{}:{}", text, name.starts_with("--") ? "=" : "+",
                                zsh_escaped(option.help), zsh_escaped(option.value_name),
                                zsh_action(completion_of_value(option))));
}

std::string zsh_command(const Subcommand& subcommand) {
  std::vector<std::string> words{"_arguments -S", "'--help[List the options]'"};
  for (const auto& option : subcommand.options) {
    words.push_back(zsh_option(option, option.name));
    if (!option.short_name.empty()) words.push_back(zsh_option(option, option.short_name));
  }
  const Completion operands = completion_of_operands(subcommand);
  if (operands.kind == CompletionKind::commands) {
    words.emplace_back("'1:command:_command_names -e' '*:argument:_files'");
  } else if (operands.kind != CompletionKind::nothing) {
    words.push_back(zsh_quoted("*:operand:" + zsh_action(operands)));
  }
  return fmt::format("    {})\n      {}\n      ;;\n", subcommand.name, join(words, " \\\n        "));
}

std::string fish_quoted(std::string_view text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_offer(const Completion& completion) {
  switch (completion.kind) {
    case CompletionKind::choices:
      return "-f -a " + fish_quoted(completion.choices);
    case CompletionKind::files:
      return "-F";
    case CompletionKind::folders:
      return "-f -a '(__fish_complete_directories)'";
    case CompletionKind::commands:
      return "-F -a '(__fish_complete_command)'";
    case CompletionKind::revisions:
      return fmt::format("-f -a '({})'", kListRevisions);
    default:
      return "-f";
  }
}

std::string fish_command(const Subcommand& subcommand) {
  std::string text = fmt::format("\ncomplete -c assay -n __fish_use_subcommand -a {} -d {}\n",
                                 subcommand.name, fish_quoted(subcommand.summary));
  const std::string start = fmt::format("complete -c assay -n '__assay_command_is {}'", subcommand.name);
  text += fmt::format("{0} {1}\n{0} -l help -d 'List the options'\n", start,
                      fish_offer(completion_of_operands(subcommand)));
  for (const auto& option : subcommand.options) {
    text += fmt::format("{} -l {}", start, option.name.substr(2));
    if (!option.short_name.empty()) text += " -s " + option.short_name.substr(1);
    if (!option.value_name.empty()) text += " -r " + fish_offer(completion_of_value(option));
    text += fmt::format(" -d {}\n", fish_quoted(option.help));
  }
  return text;
}

}  // namespace

std::string bash_completion(const std::vector<Subcommand>& commands) {
  std::string names;
  std::string cases;
  for (const auto& subcommand : commands) {
    names += (names.empty() ? "" : " ") + subcommand.name;
    cases += bash_command(subcommand);
  }
  return filled_script(kBashScript, names, cases);
}

std::string zsh_completion(const std::vector<Subcommand>& commands) {
  std::string names;
  std::string cases;
  for (const auto& subcommand : commands) {
    names += fmt::format("      {}\n", zsh_quoted(subcommand.name + ":" + subcommand.summary));
    cases += zsh_command(subcommand);
  }
  return filled_script(kZshScript, names, cases);
}

std::string fish_completion(const std::vector<Subcommand>& commands) {
  std::string text(kFishPreamble);
  for (const auto& subcommand : commands) text += fish_command(subcommand);
  return text;
}

}  // namespace assay
