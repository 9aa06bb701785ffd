#include "visits_page.h"

#include <deque>
#include <fstream>

#include <nlohmann/json.hpp>

#include "visit.h"

namespace fctf {

// page.html, in a source file that the build writes.
std::string_view embeddedVisitsPage();

namespace video {

namespace fs = std::filesystem;

bool isVisitsPage(const fs::path& file) {
    const std::string_view firstLine = embeddedVisitsPage().substr(0, embeddedVisitsPage().find('\n') + 1);
    std::string start(firstLine.size(), '\0');
    std::ifstream(file).read(start.data(), std::ssize(start));
    return start == firstLine;
}

std::string visitsPage(const fs::path& visits, const Json& views) {
    constexpr std::size_t kMostOnPage = 10'000;
    std::deque<std::string> latest;
    std::size_t total = 0;
    forEachLine(visits, [&](Json& visit) {
        forEachPath(visit, [&](Json& name) {
            std::error_code gone;
            name = fs::exists(visits.parent_path() / name.get<std::string>(), gone) ? name : Json();
        });
        latest.push_back(lineOf(visit));
        if (++total > kMostOnPage) {
            latest.pop_front();
        }
    });
    std::string data = R"({"total":)" + std::to_string(total) + R"(,"views":)" + lineOf(views) + R"(,"visits":[)";
    for (const std::string& line : latest) {
        data += (&line == &latest.front() ? "\n" : ",\n") + line;
    }
    const std::string_view page = embeddedVisitsPage();
    const std::string_view slot = "@DATA@";
    std::string text(page.substr(0, page.find(slot)));
    // With no "<" in it, no name can end the script that holds it.
    for (const char byte : data + "]}") {
        text += byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1);
    }
    return text.append(page.substr(page.find(slot) + slot.size()));
}

} // namespace video
} // namespace fctf
