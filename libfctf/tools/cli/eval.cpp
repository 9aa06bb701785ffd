#include <cmath>

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include <fctf/error.h>

#include "commands.h"
#include "console.h"
#include "evaluation/page.h"
#include "files.h"
#include "labels/fit.h"
#include "outputs.h"
#include "parallel.h"
#include "write_file.h"

namespace fctf::cli {
namespace {

constexpr std::string_view kCurveOpening = "score,recall,false_alarms\n";

double rounded(double value) {
    return std::nearbyint(value * 1000) / 1000;
}

std::string curveTable(const Evaluation& result) {
    std::string text(kCurveOpening);
    for (const auto& [score, recall, falseAlarms] : result.curve) {
        text += cv::format("%.9g,%.5f,%.5f\n", score, recall, falseAlarms);
    }
    return text;
}

double shareOf(std::size_t count, std::size_t total) {
    return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(total, 1));
}

void printJson(const Evaluation& result, const std::string& criterion, bool withNames) {
    nlohmann::ordered_json json{{"pictures", result.pictures}, {"cats", result.cats}, {"criterion", criterion}};
    for (std::size_t i = 0; i < kFalseAlarmRates.size(); ++i) {
        json["recall_at_false_alarms"][cv::format("%g", kFalseAlarmRates[i])] = rounded(result.recallAtRate[i]);
    }
    json["all_alarms"] = {{"recall", rounded(result.recall)}, {"false_alarms", rounded(result.falseAlarms)}};
    json["median_error"] = nlohmann::ordered_json::object();
    for (const auto& [part, error, unit] : result.errors()) {
        json["median_error"][part] = rounded(error);
    }
    if (const Naming& names = result.names; withNames) {
        json["names"] = {{"cats", names.cats},
                         {"right", rounded(shareOf(names.right, names.cats))},
                         {"wrong", rounded(shareOf(names.wrong, names.cats))},
                         {"strangers", names.strangers},
                         {"strangers_named", rounded(shareOf(names.strangersNamed, names.strangers))}};
    }
    printLine(json.dump());
}

void printTable(const Evaluation& result, const std::string& criterion, bool withNames) {
    printLine(cv::format("%zu pictures, %zu cats, criterion %s", result.pictures, result.cats, criterion.c_str()));
    std::string rates = "false alarms a picture";
    std::string recalls = "cats found, %         ";
    for (std::size_t i = 0; i < kFalseAlarmRates.size(); ++i) {
        rates += cv::format("%7.2f", kFalseAlarmRates[i]);
        recalls += cv::format("%7.1f", 100 * result.recallAtRate[i]);
    }
    printLine(rates);
    printLine(recalls);
    printLine(
        cv::format("all alarms: %.1f%% of cats, %.3f false alarms a picture", 100 * result.recall, result.falseAlarms));
    for (const auto& [part, error, unit] : result.errors()) {
        printLine(cv::format("median %s error: %.3f %s", part, error, unit));
    }
    const Naming& names = result.names;
    if (withNames && names.cats > 0) {
        printLine(cv::format("of %zu cats with a name that were found: %.1f%% named rightly, %.1f%% wrongly",
                             names.cats, 100 * shareOf(names.right, names.cats),
                             100 * shareOf(names.wrong, names.cats)));
    }
    if (withNames && names.strangers > 0) {
        printLine(cv::format("of %zu cats without one: %.1f%% were given a name", names.strangers,
                             100 * shareOf(names.strangersNamed, names.strangers)));
    }
}

} // namespace

int eval(const EvalArguments& arguments) {
    const std::vector<LabelledPicture> pictures = readLabels(arguments.labels);
    const Criterion criterion =
        withErrorPrefix(arguments.labels.string(), [&] { return criterionFor(pictures, arguments.criterion); });
    const std::string criterionName(kCriterionNames[static_cast<int>(criterion)]);
    for (const auto& [output, opening, other] : {std::tuple{arguments.report, kPageOpening, arguments.curve},
                                                 {arguments.curve, kCurveOpening, arguments.report}}) {
        if (!output.empty()) {
            checkOutput(output, opening, {arguments.labels, arguments.search.model, other}, pictures);
        }
    }
    std::vector<Job> jobs(pictures.size());
    std::ranges::transform(pictures, jobs.begin(), [](const LabelledPicture& picture) { return Job{picture.file}; });
    std::vector<ScoredPicture> scored;
    std::vector<std::filesystem::path> files;
    searchPictures(jobs, arguments.search, [&](std::size_t job, const PictureReport& report) {
        try {
            checkFit(pictures[job], {report.width, report.height});
        } catch (const Error& error) {
            printError(arguments.labels.string() + ": " + error.what());
            return;
        }
        scored.push_back({pictures[job].cats, report.cats});
        files.push_back(pictures[job].file);
    });
    const bool allDone = scored.size() == pictures.size();
    if (!allDone) {
        printError(
            cv::format("the figures leave out %zu of %zu pictures", pictures.size() - scored.size(), pictures.size()));
    }
    const Evaluation result = evaluate(scored, criterion);
    (arguments.json ? printJson : printTable)(result, criterionName,
                                              arguments.search.loadModel().hierarchy().namer != nullptr);
    if (!arguments.curve.empty()) {
        writeFile(arguments.curve, curveTable(result));
    }
    if (!arguments.report.empty()) {
        const std::filesystem::path& model = arguments.search.model;
        const PageHeading heading{arguments.labels.string(), model.empty() ? "The built-in model" : model.string(),
                                  criterionName, std::max(Options().threshold, arguments.search.options.threshold)};
        writeFile(arguments.report, arenaOf(arguments.search.options.threads).execute([&] {
            return reportPage(heading, scored, files, criterion);
        }));
    }
    return allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
