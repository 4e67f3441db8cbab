//! The component's allocator, which requests transparent huge pages for large buffers.
//!
//! The analysis of a large map allocates dozens of temporary grids, and faulting them in by 4 KiB
//! takes as long as computing them. The other components of a container are not affected.

use std::alloc::{GlobalAlloc, Layout, System};

/// Twice the size of a huge page, so that a buffer contains one at any alignment.
const MIN_HUGE_BUFFER_BYTES: usize = 4 << 20;
/// A multiple of the page size on every architecture.
const PAGE_ALIGNMENT_BYTES: usize = 64 << 10;

struct HugePageAllocator;

// Tests install allocators that count.
#[cfg_attr(not(feature = "bridge-test"), global_allocator)]
#[cfg_attr(feature = "bridge-test", allow(dead_code))]
static ALLOCATOR: HugePageAllocator = HugePageAllocator;

/// Requests huge pages for the allocation of `size` bytes at `address`, if it is large.
pub(super) fn request_huge_pages(address: usize, size: usize) {
    if address != 0 && size >= MIN_HUGE_BUFFER_BYTES {
        let start = address / PAGE_ALIGNMENT_BYTES * PAGE_ALIGNMENT_BYTES + PAGE_ALIGNMENT_BYTES;
        let length = (size / PAGE_ALIGNMENT_BYTES - 1) * PAGE_ALIGNMENT_BYTES;
        // SAFETY: this advice changes no content. A failure leaves the default page size.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start as *mut libc::c_void, length, libc::MADV_HUGEPAGE)
        };
    }
}

// SAFETY: all memory comes from `System` and returns to it.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let pointer = System.alloc(layout);
        request_huge_pages(pointer as usize, layout.size());
        pointer
    }

    // The default `alloc_zeroed` and `realloc` call `alloc`, so the advice precedes their writes.
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        System.dealloc(pointer, layout)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// Whether the mapping that contains `address` has the flag of `MADV_HUGEPAGE`.
    fn has_huge_page_flag(address: usize) -> bool {
        let mappings = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let parse_range = |line: &str| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
        };
        let mut lines = mappings.lines();
        lines.find(|line| parse_range(line).is_some_and(|range| range.contains(&address)));
        lines.find(|line| line.starts_with("VmFlags")).unwrap().contains(" hg")
    }

    #[test]
    fn requests_huge_pages_for_large_buffer() {
        let is_supported = std::path::Path::new("/sys/kernel/mm/transparent_hugepage").exists();
        let layout = Layout::array::<u8>(MIN_HUGE_BUFFER_BYTES).unwrap();
        // SAFETY: the size is not zero, and the buffer is freed with its layout.
        unsafe {
            let pointer = ALLOCATOR.alloc_zeroed(layout);
            assert_eq!(has_huge_page_flag(pointer as usize + layout.size() / 2), is_supported);
            ALLOCATOR.dealloc(pointer, layout);
        }
    }
}
