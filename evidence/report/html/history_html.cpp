#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/report/history_sentences.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/html/study_html.hpp"

namespace assay {
namespace {

// The sentences that the page's script shows, so that they are worded in one place.
json::Value history_wording(const History& history) {
  json::Array drifts;
  json::Array accepted;
  for (const WorkloadHistory& workload : history.workloads) {
    json::Array sentences;
    for (const Drift& drift : workload.drifts) sentences.emplace_back(drift_sentence(workload, drift));
    drifts.emplace_back(std::move(sentences));
    const auto steps = accepted_sentences(workload);
    accepted.emplace_back(json::Array(steps.begin(), steps.end()));
  }
  json::Object unchained;
  for (const auto name : names_of(Unchained{}))
    unchained.emplace_back(name, std::string(unchained_phrase(*enum_named<Unchained>(name))));
  return json::Object{
      {"drifts", std::move(drifts)}, {"accepted", std::move(accepted)}, {"unchained", std::move(unchained)}};
}

std::string history_header(const History& history) {
  const bool drifted = history.drifted_workloads() > 0;
  return fmt::format(
      "<header class=\"{}\"><p class=\"masthead\"><span class=\"brand\">Assay</span><span "
      "class=\"badge\">{}</span></p><h1>{}</h1><p class=\"note\">{} {}</p></header>\n",
      drifted ? "regression" : "measured", drifted ? "drift" : "history",
      html_text(history_headline(history)), html_text(history_scope(history)),
      html_text(advice_without_steps(history)));
}

// Mail programs and previews run no script, and still show this.
std::string history_without_script(const History& history) {
  std::string html = "<noscript><dl class=\"card\">";
  for (const WorkloadHistory& workload : history.workloads) {
    html += "<dt><code>" + html_text(workload.name) + "</code></dt>";
    if (const HistoryPoint* latest = workload.latest_step()) {
      html += fmt::format("<dd>{} since {}</dd>", change_with_interval(*latest->total),
                          html_text(point_label(workload.points[*latest->origin])));
    }
    for (const Drift& drift : workload.drifts)
      html += "<dd>" + html_text(drift_sentence(workload, drift)) + "</dd>";
    for (const std::string& sentence : accepted_sentences(workload))
      html += "<dd>" + html_text(sentence) + "</dd>";
  }
  return html + "</dl></noscript>\n";
}

}  // namespace

std::string history_html(const History& history) {
  const char* footer =
      "<footer><h2>How to read it</h2><p>A step is one gate's ratio, measured in pairs on one machine. A "
      "total "
      "is the product of the steps, so machines can be mixed; each of its bounds errs about 1% of the time "
      "at "
      "most. So do all flags of drift on this page together.</p><p>The figures are taken from the records as "
      "they stand. <code>assay verify</code> checks them against the raw observations.</p></footer>\n";
  const std::string body = history_header(history) + "<main></main>\n" + history_without_script(history) +
                           footer + html_data("history", to_json(history)) +
                           html_data("history-wording", history_wording(history));
  return html_page("Assay: " + history_headline(history), body, {"history_chart.js", "history_page.js"});
}

}  // namespace assay
