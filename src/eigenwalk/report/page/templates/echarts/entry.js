// The parts of Apache ECharts that the report uses. README.md says how to build echarts.min.js from this.
import { ScatterChart } from "echarts/charts";
import { DataZoomInsideComponent, GridSimpleComponent } from "echarts/components";
import { use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { CanvasRenderer } from "echarts/renderers";

use([ScatterChart, DataZoomInsideComponent, GridSimpleComponent, LabelLayout, CanvasRenderer]);
export { init } from "echarts/core";
