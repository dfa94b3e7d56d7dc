//! Sheets of ink in textures. Tiles that show the same marks share one.

use eframe::wgpu;

use super::{
    ink::{Inked, Marks, Sheet},
    shading::PlaneId,
    texture::{new_view, write},
};
use crate::image::Size;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg8Unorm;

struct Kept {
    id: PlaneId,
    made_for: Option<(Sheet, u64)>,
    inked: Inked,
    view: wgpu::TextureView,
    in_use: bool,
}

pub struct Sheets {
    kept: Vec<Kept>,
    /// Bound where a tile has no marks.
    pub blank: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
}

impl Sheets {
    pub fn new(device: &wgpu::Device) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let sampler =
            wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        Self {
            kept: Vec::new(),
            blank: new_view(device, Size::new(1, 1), FORMAT),
            sampler: device.create_sampler(&sampler),
        }
    }

    /// The ink of `marks`, which are those of `id` in result number `generation`.
    pub fn get(
        &mut self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        (id, marks): (PlaneId, Marks<'_>),
        wanted: (Sheet, u64),
        scratch: &mut Vec<u8>,
    ) -> (Inked, wgpu::TextureView) {
        let find =
            |suits: &dyn Fn(&Kept) -> bool| self.kept.iter().position(|kept| kept.id == id && suits(kept));
        let index =
            find(&|kept| kept.made_for == Some(wanted)).or(find(&|kept| !kept.in_use)).unwrap_or_else(|| {
                self.kept.push(Kept {
                    id,
                    made_for: None,
                    inked: Inked::default(),
                    view: self.blank.clone(),
                    in_use: true,
                });
                self.kept.len() - 1
            });
        let kept = &mut self.kept[index];
        kept.in_use = true;
        if kept.made_for.replace(wanted) != Some(wanted) {
            let before = std::mem::replace(&mut kept.inked, wanted.0.ink(marks, scratch)).size;
            let (Size { width, height }, limit) =
                (kept.inked.size, device.limits().max_texture_dimension_2d as usize);
            if before != kept.inked.size {
                // Only a tile as large as the largest texture loses anything, and that is its margin.
                kept.view = new_view(device, Size::new(width.min(limit), height.min(limit)), FORMAT);
            }
            write(queue, &kept.view, scratch, 2 * width);
        }
        (kept.inked, kept.view.clone())
    }

    /// Frees those that no tile has asked for since the last call.
    pub fn sweep(&mut self) {
        self.kept.retain_mut(|kept| std::mem::take(&mut kept.in_use));
    }
}
