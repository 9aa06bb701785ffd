#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include <toml++/toml.h>

#include <fctf/error.h>

namespace fctf {

[[noreturn]] inline void reject(const toml::source_region& where, const std::string& problem) {
    throw Error("line " + std::to_string(where.begin.line) + ": " + problem);
}

inline toml::table parseToml(std::string_view text) {
    // toml++ bounds the nesting of values, but not that of dotted keys, which would overflow the stack.
    constexpr int kMaxFullStops = 5000;
    if (std::ranges::count(text, '.') > kMaxFullStops) {
        throw Error("it has over the limit of " + std::to_string(kMaxFullStops) + " full stops");
    }
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        reject(error.source(), std::string(error.description()));
    }
}

/// None unless it is a number in that range, and whole if T is. toml++ would overflow in making 1e300 whole.
template <typename T> std::optional<T> numberWithin(toml::node_view<const toml::node> node, T low, T high) {
    const double value = node.is_number() ? node.value_or(std::nan("")) : std::nan("");
    const bool fits = value >= low && value <= high && (!std::is_integral_v<T> || value == std::floor(value));
    return fits ? std::optional(static_cast<T>(value)) : std::nullopt;
}

/// Copies the settings that a table has over those already there.
class Settings {
public:
    explicit Settings(const toml::table& table) : table_(table) {}

    template <typename Stored, typename T> void number(const std::string& key, Stored& value, T low, T high) {
        if (const toml::node* node = find(key)) {
            const std::optional<T> given = numberWithin(toml::node_view(node), low, high);
            if (!given) {
                std::ostringstream problem;
                problem << key << " must be a " << (std::is_integral_v<T> ? "whole " : "") << "number from " << low
                        << " to " << high;
                reject(node->source(), problem.str());
            }
            value = static_cast<Stored>(*given);
        }
    }

    /// Rejects the setting, if it is here, unless `problem` is empty.
    void check(const std::string& key, const std::string& problem) {
        if (const toml::node* node = find(key); node != nullptr && !problem.empty()) {
            reject(node->source(), problem);
        }
    }

    void flag(const std::string& key, bool& value) {
        if (const toml::node* node = find(key)) {
            if (!node->is_boolean()) {
                reject(node->source(), key + " must be true or false");
            }
            value = node->value_or(false);
        }
    }

    /// Returns whether the table has it.
    bool text(const std::string& key, std::string& value) {
        if (const toml::node* node = find(key)) {
            if (!node->is_string()) {
                reject(node->source(), key + " must be text, in quotes");
            }
            value = node->value_or(std::string());
        }
        return table_.contains(key);
    }

    /// `names` are in the order of the enumeration.
    template <typename Enum> void choice(const std::string& key, Enum& value, const std::vector<std::string>& names) {
        if (const toml::node* node = find(key)) {
            value = static_cast<Enum>(indexOf(*node, names, key + " must be one of:"));
        }
    }

    template <typename Enum>
    void choices(const std::string& key, std::vector<Enum>& values, const std::vector<std::string>& names) {
        list(key, values,
             [&](const toml::node& item) { return static_cast<Enum>(indexOf(item, names, key + " may hold only:")); });
    }

    /// Returns whether the table has it.
    template <typename T, typename Read> bool list(const std::string& key, std::vector<T>& values, const Read& read) {
        if (const toml::node* node = find(key)) {
            if (!node->is_array()) {
                reject(node->source(), key + " must be a list, in square brackets");
            }
            values.clear();
            std::ranges::transform(*node->as_array(), std::back_inserter(values), read);
        }
        return table_.contains(key);
    }

    template <typename Part> void section(const std::string& key, Part& part, void (*read)(Settings&, Part&)) {
        if (const toml::node* node = find(key)) {
            if (!node->is_table()) {
                reject(node->source(), key + " must be a section, headed [" + key + "]");
            }
            Settings settings(*node->as_table());
            read(settings, part);
            settings.rejectUnknown();
        }
    }

    void rejectUnknown() const {
        for (const auto& [key, node] : table_) {
            if (!known_.contains(std::string(key.str()))) {
                reject(key.source(), "there is no setting \"" + std::string(key.str()) + "\" here");
            }
        }
    }

private:
    static std::ptrdiff_t indexOf(const toml::node& node, const std::vector<std::string>& names, std::string problem) {
        const auto found = std::ranges::find(names, node.value_or(std::string()));
        if (found == names.end()) {
            for (const std::string& name : names) {
                problem += " \"" + name + "\"";
            }
            reject(node.source(), problem);
        }
        return found - names.begin();
    }

    const toml::node* find(const std::string& key) {
        known_.insert(key);
        return table_.get(key);
    }

    const toml::table& table_;
    std::set<std::string> known_;
};

} // namespace fctf
