#include <fctf/draw.h>

#include <algorithm>

#include "geometry/closeness.h"
#include "output/painter.h"

namespace fctf {

void draw(std::span<const Cat> cats, const Canvas& canvas, const Style& style) {
    const Painter painter(canvas, style);
    const double width = style.lineWidth > 0 ? style.lineWidth : std::max(2.0, std::min(canvas.width, canvas.height) / 200.0);
    for (const Cat& cat : cats) {
        const auto& [centre, radius] = cat.head;
        painter.ring(centre, radius * style.headAspect, radius, width);
        const Point reach{cat.belly.x - centre.x, cat.belly.y - centre.y};
        const double radii = distance({}, {reach.x / style.headAspect, reach.y}) / radius;
        if (radii > 1) {
            painter.line({centre.x + reach.x / radii, centre.y + reach.y / radii}, cat.belly, width / 2);
        }
        painter.line(cat.belly, cat.belly, 4 * width);
    }
}

} // namespace fctf
