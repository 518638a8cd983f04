#include "core/model/pickle.hpp"

#include <cstring>
#include <deque>
#include <format>
#include <vector>

namespace bracket {
namespace {

constexpr int depth_limit = 32;
constexpr std::size_t entry_limit = 1'000'000;
constexpr std::size_t name_limit = 1024;

struct Object {
    enum class Kind : std::uint8_t { inert, integer, text, global, tuple, dictionary, tensor };
    Kind kind = Kind::inert;
    std::int64_t integer = 0;
    std::string text;
    std::vector<const Object*> items;  // A dictionary alternates keys and values.
    Tensor tensor;
};
using Kind = Object::Kind;

const Object& expect(const Object* object, Kind kind) {
    if (object->kind != kind) throw std::runtime_error("its pickle describes a tensor wrongly");
    return *object;
}

std::vector<std::int64_t> integers(const Object* tuple) {
    constexpr std::size_t most_dimensions = 16;
    if (tuple->items.size() > most_dimensions) throw std::runtime_error("a tensor has more than 16 dimensions");
    std::vector<std::int64_t> values;
    for (const auto* item : expect(tuple, Kind::tuple).items) values.push_back(expect(item, Kind::integer).integer);
    return values;
}

/// A stack machine for protocol 2, which is what torch.save writes.
class Machine {
public:
    Machine(std::string_view program, const StorageReader& read_storage)
        : rest_(program), read_storage_(read_storage) {}

    const Object& run() {
        for (auto opcode = number<unsigned char>(); opcode != '.'; opcode = number<unsigned char>()) {
            if (!push_literal(opcode)) build(opcode);
        }
        return *pop();
    }

private:
    bool push_literal(unsigned char opcode) {
        switch (opcode) {
            case 'K': return push({.kind = Kind::integer, .integer = number<std::uint8_t>()});
            case 'M': return push({.kind = Kind::integer, .integer = number<std::uint16_t>()});
            case 'J': return push({.kind = Kind::integer, .integer = number<std::int32_t>()});
            case 0x8a: return push(long_integer(take(number<std::uint8_t>())));
            case 'X': return push({.kind = Kind::text, .text = std::string(take(number<std::uint32_t>()))});
            case 'c': {
                const auto module = line();
                return push({.kind = Kind::global, .text = module + "." + line()});
            }
            case '}': return push({.kind = Kind::dictionary});
            case ')': return push({.kind = Kind::tuple});
            case 'G': take(sizeof(double)); return push({});
            case 'N':   // None
            case 0x88:  // True
            case 0x89:  // False
            case ']': return push({});
            default: return false;
        }
    }

    void build(unsigned char opcode) {
        switch (opcode) {
            case 0x80:
                if (number<std::uint8_t>() > 3)
                    throw std::runtime_error("it was saved with a pickle protocol above torch.save's default");
                break;
            case '(': marks_.push_back(stack_.size()); break;
            case 'q': remember(number<std::uint8_t>()); break;
            case 'r': remember(number<std::uint32_t>()); break;
            case 'h': recall(number<std::uint8_t>()); break;
            case 'j': recall(number<std::uint32_t>()); break;
            case 't': push({.kind = Kind::tuple, .items = pop_to_mark()}); break;
            case 0x85:  // Tuples of one, two and three items.
            case 0x86:
            case 0x87: push({.kind = Kind::tuple, .items = pop(opcode - 0x84)}); break;
            case 's': set_items(pop(2)); break;
            case 'u': set_items(pop_to_mark()); break;
            case 'e': pop_to_mark(); break;  // A list's items.
            case 'a':                        // One item of a list.
            case 'b': pop(); break;          // An object's state.
            case 0x81:
                pop(2);
                push({});
                break;  // A new object.
            case 'R': reduce(pop(2)); break;
            case 'Q': load_storage(expect(pop(), Kind::tuple).items); break;
            default: throw std::runtime_error(std::format("its pickle has the unsupported opcode {:#04x}", opcode));
        }
    }

    static Object long_integer(std::string_view bytes) {
        if (bytes.size() > sizeof(std::int64_t)) return {};
        std::int64_t value = !bytes.empty() && static_cast<signed char>(bytes.back()) < 0 ? -1 : 0;
        std::memcpy(&value, bytes.data(), bytes.size());
        return {.kind = Kind::integer, .integer = value};
    }

    void set_items(const std::vector<const Object*>& pairs) {
        if (pairs.size() % 2 != 0) throw std::runtime_error("its pickle has a key with no value");
        if (top()->kind == Kind::dictionary) top()->items.insert(top()->items.end(), pairs.begin(), pairs.end());
    }

    void reduce(const std::vector<const Object*>& call) {
        const auto name = call[0]->kind == Kind::global ? std::string_view(call[0]->text) : "";
        const auto& arguments = call[1]->items;
        if (name == "collections.OrderedDict") {
            push({.kind = Kind::dictionary});
        } else if (name == "torch._utils._rebuild_tensor_v2") {
            // as_strided refuses a view that reaches outside the storage.
            const auto& storage = expect(arguments.at(0), Kind::tensor).tensor;
            push({.kind = Kind::tensor,
                  .tensor = storage.as_strided(integers(arguments.at(2)), integers(arguments.at(3)),
                                               expect(arguments.at(1), Kind::integer).integer)});
        } else if (name == "torch._utils._rebuild_parameter") {
            push(expect(arguments.at(0), Kind::tensor));
        } else {
            push({});
        }
    }

    /// The id is ("storage", type, key, device, elements).
    void load_storage(const std::vector<const Object*>& id) {
        static const std::map<std::string, at::ScalarType> types{
            {"torch.DoubleStorage", at::kDouble}, {"torch.FloatStorage", at::kFloat},
            {"torch.HalfStorage", at::kHalf},     {"torch.BFloat16Storage", at::kBFloat16},
            {"torch.LongStorage", at::kLong},     {"torch.IntStorage", at::kInt},
            {"torch.ShortStorage", at::kShort},   {"torch.CharStorage", at::kChar},
            {"torch.ByteStorage", at::kByte},     {"torch.BoolStorage", at::kBool}};
        const auto type = types.find(expect(id.at(1), Kind::global).text);
        if (type == types.end()) throw std::runtime_error("it holds a tensor of an unsupported type");
        const auto& key = expect(id.at(2), Kind::text).text;
        auto& storage = storages_[key];
        if (!storage.defined()) storage = read_storage_(key, type->second, expect(id.at(4), Kind::integer).integer);
        push({.kind = Kind::tensor, .tensor = storage});
    }

    std::string_view take(std::size_t count) {
        if (count > rest_.size()) throw std::runtime_error("its pickle is cut short");
        const auto taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    template <typename Number>
    Number number() {
        Number value{};
        const auto bytes = take(sizeof value);
        std::memcpy(&value, bytes.data(), bytes.size());
        return value;
    }

    std::string line() {
        std::string text(take(rest_.find('\n')));
        take(1);
        return text;
    }

    bool push(Object object) {
        stack_.push_back(&objects_.emplace_back(std::move(object)));
        return true;
    }

    Object* top() {
        if (stack_.empty()) throw std::runtime_error("its pickle is out of order");
        return stack_.back();
    }

    std::vector<const Object*> pop(std::size_t count) {
        if (count > stack_.size()) throw std::runtime_error("its pickle is out of order");
        std::vector<const Object*> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return items;
    }

    const Object* pop() { return pop(1).front(); }

    std::vector<const Object*> pop_to_mark() {
        if (marks_.empty()) throw std::runtime_error("its pickle is out of order");
        const auto mark = marks_.back();
        marks_.pop_back();
        return pop(stack_.size() - mark);
    }

    void remember(std::uint32_t slot) { memo_[slot] = top(); }

    void recall(std::uint32_t slot) {
        if (!memo_.contains(slot)) throw std::runtime_error("its pickle refers to something that it never stored");
        stack_.push_back(memo_.at(slot));
    }

    std::string_view rest_;
    const StorageReader& read_storage_;
    std::deque<Object> objects_;
    std::vector<Object*> stack_;
    std::vector<std::size_t> marks_;
    std::map<std::uint32_t, Object*> memo_;
    Tensors storages_;
};

void collect(const Object& object, const std::string& name, int depth, std::size_t& entries, Tensors& tensors) {
    // Dictionaries may contain themselves, or each other many times over.
    if (depth > depth_limit || ++entries > entry_limit || name.size() > name_limit) {
        throw std::runtime_error("its dictionaries are too many or nested too deep");
    }
    if (object.kind == Kind::tensor) tensors[name] = object.tensor;
    if (object.kind != Kind::dictionary) return;
    for (std::size_t i = 0; i < object.items.size(); i += 2) {
        const auto& key = *object.items[i];
        auto inner_name = name.empty() ? name : name + ".";
        inner_name += key.kind == Kind::text ? key.text : std::to_string(key.integer);
        collect(*object.items[i + 1], inner_name, depth + 1, entries, tensors);
    }
}

}  // namespace

Tensors unpickle_tensors(std::string_view pickle, const StorageReader& read_storage) {
    Machine machine(pickle, read_storage);
    Tensors tensors;
    std::size_t entries = 0;
    collect(machine.run(), "", 0, entries, tensors);
    return tensors;
}

}  // namespace bracket
