#include <pugixml.hpp>

#include <fctf/error.h>

#include "geometry.h"
#include "importing/formats.h"
#include "words.h"

namespace fctf {
namespace {

// VOC counts pixels from 1, and a box holds both of its last ones.
Shape shapeOf(const pugi::xml_node& node, const std::string& name) {
    const auto side = [&](const std::string& tag) {
        const std::string text = trimmed(node.child("bndbox").child_value(tag.c_str()));
        const std::optional<double> value = numberIn(text);
        if (!value) {
            throw Error("the " + tag + " of \"" + name + "\" is \"" + text +
                        "\"; give a number of pixels, such as 120.5");
        }
        return coordinateOf(*value);
    };
    const Box box = boxOf({side("xmin"), side("ymin")}, {side("xmax"), side("ymax")});
    return {name, {box.left - 1, box.top - 1, box.right, box.bottom}};
}

} // namespace

Annotation readVoc(std::string_view xml, const std::filesystem::path& file) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(xml.data(), xml.size()); !result) {
        throw Error(cv::format("not valid XML, at byte %td: %s", result.offset, result.description()));
    }
    const pugi::xml_node root = document.child("annotation");
    if (!root) {
        throw Error("not PASCAL VOC: it has no <annotation>");
    }
    const pugi::xml_node size = root.child("size");
    Annotation annotation{file,
                          trimmed(root.child_value("filename")),
                          {size.child("width").text().as_int(), size.child("height").text().as_int()}};
    annotation.alone = true;
    const bool oxford = asWord(root.child("source").child_value("database")).starts_with("oxford");
    if (oxford) {
        annotation.trimap = std::filesystem::absolute(file).parent_path().parent_path() / "trimaps" / file.stem() +=
            ".png";
    }
    for (const pugi::xml_node& object : root.children("object")) {
        const std::string name = trimmed(object.child_value("name"));
        Shape whole = shapeOf(object, oxford && asWord(name) == "cat" ? "head" : name);
        whole.doubtful = object.child("difficult").text().as_bool();
        for (const pugi::xml_node& part : object.children("part")) {
            // A person has a head too.
            if (asWord(name) == "cat") {
                whole.group = object.offset_debug();
                annotation.shapes.push_back(shapeOf(part, trimmed(part.child_value("name"))));
                annotation.shapes.back().group = whole.group;
            }
        }
        annotation.shapes.push_back(whole);
    }
    return annotation;
}

} // namespace fctf
