#include "tools/command.hpp"

#include <boost/program_options.hpp>

#include <algorithm>
#include <charconv>
#include <format>
#include <iostream>
#include <ranges>

#include "sensors/base/error.hpp"
#include "tools/version.hpp"

namespace bracket {
namespace po = boost::program_options;
namespace {

std::map<std::string, Command>& commands() {
    static std::map<std::string, Command> by_name;
    return by_name;
}

std::string overview() {
    std::string text =
        "Bracket shows whether adapting the camera beats adapting the model.\n\nUsage: bracket COMMAND [--help]\n\n";
    for (const auto& [name, command] : commands()) text += std::format("  {:<12}{}\n", name, command.summary);
    return text + "\nExample:\n  bracket run demo\n";
}

po::options_description describe(const Command& command) {
    po::options_description description("Options", 110);
    for (const auto& option : command.options) {
        if (option.value_name.empty()) {
            description.add_options()(option.name.c_str(), option.help.c_str());
        } else if (option.repeats) {
            description.add_options()(option.name.c_str(),
                                      po::value<std::vector<std::string>>()->value_name(option.value_name),
                                      option.help.c_str());
        } else {
            description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value_name),
                                      option.help.c_str());
        }
    }
    description.add_options()("help,h", "print this help");
    return description;
}

Arguments parse(const po::options_description& description, const std::vector<std::string>& words) {
    Arguments arguments;
    try {
        const auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        const auto parsed = po::command_line_parser(words).options(description).style(style).run();
        po::variables_map values;
        po::store(parsed, values);  // Refuses an option that is given twice.
        for (const auto& option : parsed.options) {
            auto& target = option.position_key >= 0 ? arguments.operands : arguments.options[option.string_key];
            target.insert(target.end(), option.value.begin(), option.value.end());
        }
    } catch (const po::unknown_option& error) {
        std::vector<std::string> known;
        for (const auto& option : description.options()) known.push_back("--" + option->long_name());
        throw InputError(unknown_name("option", error.get_option_name(), known));
    } catch (const po::error& error) {
        throw InputError(error.what());
    }
    return arguments;
}

}  // namespace

Option table_format_option() { return {"format", "FORMAT", "table (the default), csv, json, markdown or latex"}; }

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? options.at(name) : std::vector<std::string>{};
}

std::string Arguments::get(const std::string& name, const std::string& fallback) const {
    return has(name) ? options.at(name).at(0) : fallback;
}

std::string Arguments::required(const std::string& name) const {
    if (!has(name)) throw InputError(std::format("--{} is required", name));
    return options.at(name).at(0);
}

std::string Arguments::choice(const std::string& name, const std::vector<std::string>& choices) const {
    auto value = get(name, choices.front());
    if (std::ranges::count(choices, value) == 0)
        throw InputError(std::format("--{}: {}", name, unknown_name("value", value, choices)));
    return value;
}

std::vector<int> Arguments::whole_numbers(const std::string& name, const std::string& fallback) const {
    const auto text = get(name, fallback);
    std::vector<int> numbers;
    for (const auto word : std::views::split(text, ',')) {
        int number = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
        if (error != std::errc{} || end != word.data() + word.size() || number < 0) break;
        numbers.push_back(number);
    }
    if (std::ssize(numbers) != std::ranges::count(text, ',') + 1)
        throw InputError(std::format("--{}: expected a whole number, not '{}'", name, text));
    return numbers;
}

bool add_command(Command command) {
    auto name = command.name;
    return commands().emplace(std::move(name), std::move(command)).second;
}

int dispatch(const std::vector<std::string>& words) {
    if (words.empty()) {
        std::cerr << overview();
        return 2;
    }
    const auto& name = words.front();
    if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
        std::cout << (name == "--version" ? std::format("bracket {} ({})\n", version, commit) : overview());
        return 0;
    }
    if (!commands().contains(name)) {
        std::vector<std::string> known;
        for (const auto& entry : commands()) known.push_back(entry.first);
        throw InputError(unknown_name("command", name, known));
    }
    const auto& command = commands().at(name);
    const auto description = describe(command);
    const auto arguments = parse(description, {words.begin() + 1, words.end()});
    const auto usage = std::format("bracket {} {} [OPTIONS]", name, command.operands);
    if (arguments.has("help")) {
        std::cout << command.summary << "\n\nUsage: " << usage << "\n\n"
                  << description << "\nExamples:\n  " << join(command.examples, "\n  ") << '\n';
        return 0;
    }
    const bool too_few = arguments.operands.empty() && !command.operands.empty() && !command.operands.starts_with('[');
    const bool too_many =
        arguments.operands.size() > (command.operands.empty() ? 0 : 1) && !command.operands.ends_with("...");
    if (too_few || too_many) throw InputError("usage: " + usage);
    return command.run(arguments);
}

}  // namespace bracket
