/* A plot of lines reached over time. Coordinates are percentages, so the plot fills any width and
 * its text keeps its size. */
#include "formats/html.h"

#include "formats/wording.h"

#include <math.h>

enum { MOST_TICKS = 5 };

typedef struct {
  double seconds;
  double lines;
} Extent;

/* The distance between ticks: 1, 2 or 5 times a power of ten. */
static double tick_distance(double range) {
  double least = range / MOST_TICKS;
  double unit = pow(10, floor(log10(least)));
  return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

static void append_axes(GString *out, Extent extent) {
  double distance = MAX(tick_distance(extent.lines), 1);
  /* The grid line for the total is drawn below; a tick within 10% of it would overprint its
   * label. */
  for (int i = 0; i * distance < extent.lines * 0.9; i++) {
    double y = 100 - (100 * i * distance / extent.lines);
    html_printf(out,
                "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                "<text class=\"y\" x=\"-8\" y=\"%.2f%%\">%.0f</text>\n",
                y, y, y, i * distance);
  }
  html_printf(out, "<line class=\"all\" x2=\"100%%\"/><text class=\"y\" x=\"-8\">%.0f</text>\n",
              extent.lines);
  distance = tick_distance(extent.seconds);
  for (int i = 0; i * distance <= extent.seconds; i++)
    html_printf(out, "<text class=\"x\" x=\"%.2f%%\" y=\"100%%\" dy=\"20\">%g s</text>\n",
                100 * i * distance / extent.seconds, i * distance);
}

static void append_steps(GString *out, const GPtrArray *points, Extent extent) {
  g_autoptr(GString) path = g_string_new("M0 100");
  FOR_EACH (const CurvePoint *, point, points)
    g_string_append_printf(path, "H%.2fV%.2f", 100 * point->seconds / extent.seconds,
                           100 - (100 * (double)point->lines / extent.lines));
  html_printf(out,
              "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">"
              "<path class=\"area\" d=\"%sV100Z\"/><path class=\"steps\" d=\"%s\"/></svg>\n",
              path->str, path->str);
}

static double time_of_last_gain(const GPtrArray *points, double reached) {
  FOR_EACH (const CurvePoint *, point, points)
    if ((double)point->lines == reached)
      return point->seconds;
  return 0;
}

void html_plot(GString *out, const Report *report) {
  const Curve *progress = report->progress;
  if (!progress || progress->points->len == 0 || progress->lines < 1)
    return;
  const GPtrArray *points = progress->points;
  const CurvePoint *last = points->pdata[points->len - 1];
  Extent extent = {MAX(last->seconds, 0.01), (double)progress->lines};
  double reached = (double)last->lines;
  g_autoptr(GString) caption = g_string_new(NULL);
  g_string_printf(caption, "%.0f of %.0f with code ran in %g s", reached, extent.lines,
                  extent.seconds);
  if (reached > 0)
    g_string_append_printf(caption, "; the last was first reached after %g s",
                           time_of_last_gain(points, reached));
  html_printf(out,
              "<section id=\"progress\">\n<h2>%s reached over time</h2>\n<figure class=\"card\">\n"
              "<svg class=\"plot\" role=\"img\" aria-label=\"%s\">\n",
              report_is_single(report) ? "Lines" : "Changed lines", caption->str);
  append_axes(out, extent);
  append_steps(out, points, extent);
  html_printf(out, "</svg>\n<figcaption class=\"quiet\">%s.</figcaption>\n</figure>\n</section>\n",
              caption->str);
}
