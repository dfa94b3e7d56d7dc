//! Opens the window on the best adapter that works, asking no more of it than a small board has.

use std::{
    cell::RefCell,
    env::consts,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use eframe::{
    egui::ViewportBuilder,
    egui_wgpu::WgpuSetupCreateNew,
    wgpu::{self, Backend, Backends, DeviceType, Limits},
};

use super::{
    Launch, Settings, Workbench,
    ending::{self, end_process},
    theme,
};

/// How to draw.
#[derive(Clone, Copy, Debug, Default)]
pub struct Graphics {
    /// The interfaces to choose from, if not all.
    pub backends: Option<Backends>,
    /// Treats every adapter as if it had a Raspberry Pi's limits, to test that they suffice.
    pub pi_limits: bool,
}

impl Graphics {
    fn offered_by(self, adapter: &wgpu::Adapter) -> Limits {
        let pi = Limits {
            max_texture_dimension_1d: 4096,
            max_texture_dimension_2d: 4096,
            max_color_attachments: 4,
            max_inter_stage_shader_variables: 15,
            ..adapter.limits()
        };
        if self.pi_limits { adapter.limits().or_worse_values_from(&pi) } else { adapter.limits() }
    }

    /// eframe's own request, for textures of 8192, is more than a Raspberry Pi has.
    fn needed_of(self, adapter: &wgpu::Adapter) -> Limits {
        Limits::downlevel_webgl2_defaults().using_resolution(self.offered_by(adapter))
    }

    /// The setup that picks the adapter of this `rank`, and notes how many could have been picked.
    pub fn setup(self, rank: usize, usable: Arc<AtomicUsize>) -> WgpuSetupCreateNew {
        let mut setup = WgpuSetupCreateNew::without_display_handle();
        setup.instance_descriptor.backends = self.backends.unwrap_or(setup.instance_descriptor.backends);
        setup.device_descriptor = Arc::new(move |adapter| wgpu::DeviceDescriptor {
            required_limits: self.needed_of(adapter),
            ..Default::default()
        });
        setup.native_adapter_selector = Some(Arc::new(move |adapters, surface| {
            let mut adapters: Vec<_> = adapters
                .iter()
                .filter(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)))
                .filter(|adapter| self.needed_of(adapter).check_limits(&self.offered_by(adapter)))
                .collect();
            adapters.sort_by_key(|adapter| {
                let info = adapter.get_info();
                (info.device_type == DeviceType::Cpu, rank_on(consts::OS, consts::ARCH, info.backend))
            });
            usable.store(adapters.len(), Ordering::Relaxed);
            adapters.get(rank).copied().cloned().ok_or_else(|| "no graphics adapter can draw to it".into())
        }));
        setup
    }
}

/// The lower, the sooner `backend` is tried. On Arm boards the GL drivers are the mature ones, and on Windows,
/// above all on a Snapdragon, those of DX12.
fn rank_on(system: &str, architecture: &str, backend: Backend) -> u8 {
    match (system, architecture, backend) {
        ("linux", "aarch64", Backend::Gl) | ("windows", _, Backend::Dx12) => 0,
        (.., Backend::Gl) => 2,
        _ => 1,
    }
}

/// Shows the window until it goes. Then the process ends, with the status that `conclude` gives.
pub fn run(launch: Launch, graphics: Graphics, conclude: impl FnOnce() -> u8 + Send + 'static) -> ! {
    ending::prepare(launch.ending.clone(), conclude);
    let viewport = ViewportBuilder::default()
        .with_app_id("framescope")
        .with_icon(theme::icon())
        .with_inner_size(launch.settings.window_size)
        .with_min_inner_size(Settings::LEAST_WINDOW);
    let (launch, usable) = (RefCell::new(Some(launch)), Arc::default());
    let mut rank = 0;
    let failure = loop {
        let mut options = eframe::NativeOptions { viewport: viewport.clone(), ..Default::default() };
        options.wgpu_options.wgpu_setup = graphics.setup(rank, Arc::clone(&usable)).into();
        let create = Box::new(|creation: &eframe::CreationContext<'_>| {
            creation.winit_window().inspect(|window| fit_to_screen(window));
            let workbench = Workbench::new(creation, launch.take().ok_or("the window opens once")?)?;
            Ok(Box::new(InWindow { workbench, window: creation.winit_window().cloned() })
                as Box<dyn eframe::App>)
        });
        rank += 1;
        match eframe::run_native("framescope", options, create) {
            Err(eframe::Error::Wgpu(_))
                if rank < usable.load(Ordering::Relaxed) && launch.borrow().is_some() => {}
            result => break result.err(),
        }
    };
    let advice = "try --renderer gl, or `framescope profile`, which needs no window";
    end_process(failure.map(|error| match launch.take() {
        Some(_) => format!("cannot open the window: {error}; {advice}"),
        None => format!("{}: {error}", ending::DISPLAY_LOST),
    }))
}

/// eframe cuts a window to its screen, but forgets the title bar and the desktop's own bar.
fn fit_to_screen(window: &winit::window::Window) {
    const BARS: f64 = 64.0;
    let room = |screen: winit::monitor::MonitorHandle| {
        f64::from(screen.size().height) - BARS * screen.scale_factor()
    };
    let tallest = window.available_monitors().map(room).reduce(f64::max);
    if tallest.is_some_and(|room| f64::from(window.inner_size().height) > room) {
        window.set_maximized(true);
    }
}

/// The workbench in a real window.
struct InWindow {
    workbench: Workbench,
    window: Option<Arc<winit::window::Window>>,
}

impl eframe::App for InWindow {
    fn clear_color(&self, visuals: &eframe::egui::Visuals) -> [f32; 4] {
        self.workbench.clear_color(visuals)
    }

    fn logic(&mut self, context: &eframe::egui::Context, frame: &mut eframe::Frame) {
        self.workbench.logic(context, frame);
    }

    fn ui(&mut self, ui: &mut eframe::egui::Ui, frame: &mut eframe::Frame) {
        self.workbench.ui(ui, frame);
    }

    fn on_exit(&mut self) {
        // Wayland cannot hide a window. There it goes as the event loop returns.
        if let Some(window) = self.window.take().filter(|window| window.is_visible().is_some()) {
            window.set_visible(false);
            end_process(None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_tries_its_surest_interface_first() {
        let first = |system, architecture| {
            [Backend::Vulkan, Backend::Dx12, Backend::Gl]
                .into_iter()
                .min_by_key(|&backend| rank_on(system, architecture, backend))
        };
        assert_eq!(first("windows", "aarch64"), Some(Backend::Dx12));
        assert_eq!(first("linux", "aarch64"), Some(Backend::Gl));
        assert_eq!(first("linux", "x86_64"), Some(Backend::Vulkan));
    }
}
