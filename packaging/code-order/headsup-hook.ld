/* Generated: docs/performance.md says how and why. It only moves code, so an outdated name does no harm. */
SECTIONS {
.text.common : {
/* A turn */
*(
.text*10Utf8Chunks* .text*10gnu_screen* .text*10serde_core*4Path* .text*11OpenOptions*
.text*11RawVecInner* .text*11to_path_buf* .text*11with_length* .text*12hook_payload*7Payload*
.text*12ignore_value* .text*12pad_integral* .text*12strip_prefix* .text*13StringVisitor*
.text*13from_borrowed* .text*13next_key_seed* .text*14memchr_aligned* .text*14skip_to_escape*
.text*15from_utf8_lossy* .text*16CompactFormatter* .text*17extend_from_slice*
.text*18parse_object_colon* .text*19skip_to_escape_slow* .text*20SplitAsciiWhitespace*
.text*21deserialize_raw_value* .text*22wants_branch_from_hook* .text*25parse_next_component_back*
.text*3end* .text*3fmt*5write* .text*3get* .text*3pal* .text*3ptr*2io* .text*3ptr*8protocol*
.text*3str*5parse* .text*3vec*5clone* .text*4File*2io* .text*4Hook*10serde_json* .text*4Read*
.text*4args* .text*4call* .text*4core*12hook_payload* .text*4core*3Vec*6string* .text*4core*6PaneId*
.text*4core*8RawValue* .text*4hook*6record* .text*4info* .text*4itoa* .text*4list* .text*4main*
.text*4name* .text*4post* .text*4text* .text*4tmux* .text*4wake* .text*5Paths*
.text*5alloc*9write_str* .text*5c_str* .text*5local* .text*5naive* .text*5probe* .text*5reply*
.text*5shows* .text*6Claude*6decode* .text*6Claude*7content* .text*6PaneId*10serde_json*
.text*6Record* .text*6append* .text*6format* .text*6getenv* .text*6open_c* .text*6parent*
.text*6report* .text*6var_os* .text*7FileExt* .text*7Lenient*6string* .text*7ToOwned*
.text*7as_path* .text*7end_map* .text*7memrchr* .text*8buffered* .text*8converts* .text*8datetime*
.text*8env_path* .text*8metadata* .text*8terminal* .text*9ProcessId* .text*9file_name*
.text*9from_iter* .text*9into_iter* .text*9next_back* .text*9parse_str* .text*9try_statx*
.text*9write_all* .text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VechEE*6webpki
.text*_RNv*7___rustc12___rust_alloc .text*_RNv*7___rustc14___rust_realloc
.text*_RNvMs16_Nt*3std4pathNt*4Path5__join .text*_RNvNt*3std3env4__var
.text*_RNvXs4_Nt*5alloc6stringNt*6StringNtNt*4core5clone5Clone5clone
.text*_RNvXs8_NtNtNt*4core3fmt3num3impmNt*7Display3fmt .text._Exit .text._IO_cleanup
.text._IO_flush_all_lockp .text.__ctype_init .text.__cxa_atexit .text.__deregister_frame_info
.text.__deregister_frame_info_bases .text.__errno_location .text.__init_misc .text.__internal_atexit
.text.__libc_cleanup_pop_restore .text.__libc_cleanup_push_defer .text.__libc_early_init
.text.__libc_init_first .text.__libc_setup_tls .text.__libc_sigaction .text.__lll_elision_init
.text.__memcmp_avx2_movbe .text.__memcpy_avx_unaligned_erms .text.__mempcpy_avx_unaligned_erms
.text.__memset_avx2_unaligned_erms .text.__new_exitfn .text.__pthread_mutex_unlock_usercnt
.text.__pthread_tunables_init .text.__register_frame_info .text.__run_exit_handlers
.text.__sigjmp_save .text.__sigsetjmp .text.__strchr_avx2 .text.__strcspn_sse42 .text.__strlen_avx2
.text.__strncmp_avx2 .text.__strrchr_avx2 .text.__tls_init_tp .text.__tls_pre_init_tp
.text.__tunable_get_val .text.__tunable_set_val .text.__tunables_init .text._dl_aux_init
.text._dl_debug_initialize .text._dl_dst_count .text._dl_early_allocate
.text._dl_find_object_from_map .text._dl_find_object_init .text._dl_get_origin .text._dl_init_paths
.text._dl_non_dynamic_init .text._dl_protect_relro .text._dl_relocate_static_pie
.text._dl_tls_static_surplus_init .text._dlfo_process_initial
.text._dlfo_process_initial_noncontiguous_map .text._dlfo_sort_mappings.* .text._int_free
.text._int_malloc .text._int_realloc .text._setjmp .text.alarm .text.alloc_perturb .text.bcmp
.text.brk .text.call_fini .text.clock_gettime .text.close .text.connect .text.do_tunable_update_val
.text.exit .text.expand_dynamic_string_token .text.fillin_rpath.* .text.flock .text.free
.text.get_common_cache_info.* .text.get_common_indices.* .text.get_extended_indices.* .text.getenv
.text.getrandom .text.getrlimit .text.handle_intel.* .text.index .text.intel_check_word.* .text.main
.text.malloc .text.malloc_consolidate .text.memchr .text.memcpy .text.memmove .text.mempcpy
.text.memset .text.mprotect .text.open .text.pread .text.pthread_mutex_lock
.text.pthread_mutex_unlock .text.ptmalloc_init.* .text.rawmemchr .text.read .text.realloc
.text.rindex .text.sbrk .text.send .text.sigaction .text.signal .text.socket .text.stpcpy
.text.strcasecmp .text.strcasecmp_l .text.strchrnul .text.strcmp_ifunc .text.strcpy .text.strcspn
.text.strdup .text.strlen .text.strncasecmp .text.strncmp .text.strncpy .text.strnlen .text.strpbrk
.text.strsep .text.strspn .text.strstr .text.syscall .text.sysmalloc .text.tcache_init.*
.text.update_active.* .text.wcslen .text.wcsnlen .text.wmemchr .text.wmemset .text.write
)
}
} INSERT BEFORE .text;
