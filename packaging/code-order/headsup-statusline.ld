/* Generated: docs/performance.md says how and why. It only moves code, so an outdated name does no harm. */
SECTIONS {
.text.common : {
/* On a timer */
*(
.text*10Components* .text*10Expression* .text*10FileFormat* .text*10MapVisitor* .text*10Statusline*
.text*10Utf8Chunks* .text*10from_trait* .text*10if_present* .text*10into_owned* .text*10normal_key*
.text*10push_entry* .text*10serde_json*13parse_decimal* .text*10serde_json*16deserialize_bool*
.text*11OpenOptions* .text*11RawVecInner* .text*11StrSearcher* .text*11VacantEntry*
.text*11insert_full* .text*11insert_tail*7headsup* .text*11into_string* .text*11parse_ident*
.text*11toml_parser*14parse_document* .text*11toml_parser*9on_scalar* .text*11usual_index*
.text*12FromIterator* .text*12ParserNumber* .text*12SurveyResult* .text*12format_inner*
.text*12get_index_of* .text*12ignore_value* .text*12opt_dot_keys* .text*12pad_integral*
.text*12parse_number* .text*12to_lowercase* .text*13SplitInternal* .text*13StringBuilder*
.text*13StringVisitor* .text*13drop_in_place*2de* .text*13drop_in_place*5value*
.text*13drop_in_place*6String* .text*13insert_unique* .text*13is_whitespace* .text*13new_uninit_in*
.text*13next_key_seed* .text*13parse_integer* .text*13serde_spanned* .text*13unicode_width*
.text*14LeafOrInternal* .text*14PathBufVisitor* .text*14RecursionGuard* .text*14SessionContext*
.text*14SplitInclusive* .text*14TwoWaySearcher* .text*14allocator_api2* .text*14f64_from_parts*
.text*14ignore_integer* .text*14memchr_aligned* .text*14normalize_keys* .text*14read_to_string*
.text*14skip_to_escape* .text*14status_payload* .text*15basic_unescaped* .text*15deserialize_any*
.text*15from_toml_table* .text*15from_toml_value* .text*15from_utf8_lossy* .text*16PrimitiveVisitor*
.text*16has_next_element* .text*17digits_to_dec_str* .text*17on_expression_key*
.text*18ValidateWhitespace* .text*18compare_components* .text*18parse_object_colon*
.text*18trim_start_matches* .text*18ws_comment_newline* .text*19decode_basic_string*
.text*19default_read_to_end*2fs* .text*19pad_formatted_parts* .text*19skip_to_escape_slow*
.text*21write_formatted_parts* .text*25on_expression_key_val_sep*
.text*29float_to_decimal_common_exact* .text*2fs*4read* .text*3end* .text*3git* .text*3map*3get*
.text*3map*5Spent* .text*3pad* .text*3pal* .text*3ptr*2io* .text*3ptr*4Host* .text*3ptr*6Bucket*
.text*3ptr*7Project* .text*3ptr*7Segment* .text*3ptr*8Declared* .text*3ptr*8Readings*
.text*3ptr*9Dashboard* .text*3std*4push* .text*3vec*5clone* .text*4File* .text*4From* .text*4Mark*
.text*4Text* .text*4args* .text*4bstr* .text*4clip* .text*4core*6Waiter* .text*4core*6winnow*
.text*4core*9SliceRead* .text*4kind* .text*4load*5parse* .text*4main* .text*4path*3fmt* .text*4repo*
.text*4toml*12descend_path* .text*4toml*12finish_table* .text*4toml*9on_scalar* .text*5FnMut*
.text*5Index* .text*5Login* .text*5Paths* .text*5Stamp* .text*5alloc*9write_str* .text*5c_str*
.text*5event* .text*5forms* .text*5futex* .text*5lexer* .text*5linux* .text*5merge* .text*5naive*
.text*5scene* .text*5value*6String* .text*5write* .text*6Format* .text*6MapKey* .text*6Preset*
.text*6RawVec*7headsup* .text*6Topics* .text*6bignum* .text*6config*3new* .text*6domain*
.text*6expect* .text*6gauges* .text*6getenv* .text*6on_key* .text*6parent* .text*6poison*
.text*6repeat* .text*6source* .text*6stored* .text*6string*10dying_next* .text*6string*4drop*
.text*6string*4join* .text*6string*7Display* .text*6thread* .text*6var_os* .text*6vitals*
.text*6within* .text*7Account* .text*7Default* .text*7Postfix* .text*7Problem* .text*7Reading*4drop*
.text*7Reading*5entry* .text*7Reading*6insert* .text*7anstyle* .text*7billing* .text*7current*
.text*7end_map* .text*7end_seq* .text*7headsup*13OccupiedEntry* .text*7headsup*2id* .text*7history*
.text*7is_file* .text*7lasting* .text*7mark_of* .text*7memrchr* .text*7replace* .text*7weekday*
.text*8IndexMap*5alloc* .text*8Settings* .text*8absolute* .text*8activity* .text*8calendar*
.text*8converts* .text*8env_path* .text*8get_hash*5alloc* .text*8indexmap*5entry* .text*8metadata*
.text*8readings*4Edge* .text*8segments* .text*9MapAccess*3new* .text*9MapAccess*7StrRead*
.text*9PartialEq* .text*9SliceRead*4core* .text*9SliceRead*6string* .text*9StdinLock*
.text*9StdoutRaw* .text*9TextStyle* .text*9ValueKind* .text*9close_key* .text*9file_name*
.text*9into_iter*4core* .text*9mul_pow10* .text*9parse_str* .text*9try_statx*
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VechEE*11file_rotate
.text*_RINvXs6_Nt*10serde_json2deQINt*12DeserializerNtNt*4read9SliceReadENtNt*10serde_core2de12Deserializer15deserialize_seqINtNvXsh_Nt*5implsINtNt*5alloc3vec3VecpENt*11Deserialize11deserialize10VecVisitorTxdEEE*7headsup
.text*_RNv*7___rustc12___rust_alloc .text*_RNv*7___rustc14___rust_realloc
.text*_RNv*7___rustc19___rust_alloc_zeroed .text*_RNvMs16_Nt*3std4pathNt*4Path10__ends_with
.text*_RNvMs16_Nt*3std4pathNt*4Path13__strip_prefix .text*_RNvMs16_Nt*3std4pathNt*4Path5__join
.text*_RNvMs1_NtNt*7headsup8settings4loadNt*6Loaded14parse_strictly
.text*_RNvMs1_NtNtNt*7headsup5usage5quota8readingsNt*8Readings7observe
.text*_RNvMsf_NtNtNt*4core3fmt3num3impy4__fmt .text*_RNvNt*3std3env4__var
.text*_RNvXs1i_Nt*4core3fmtRReNt*7Display3fmt*13clap_complete
.text*_RNvXs1i_Nt*4core3fmtReNt*7Display3fmt*20unicode_segmentation
.text*_RNvXs1i_Nt*4core3fmtRmNt*7Display3fmt*15icu_collections
.text*_RNvXs4_Nt*5alloc6stringNt*6StringNtNt*4core5clone5Clone5clone
.text*_RNvXs7_NtNt*4core3fmt5floatdNt*7Display3fmt
.text*_RNvXs8_NtNtNt*4core3fmt3num3impmNt*7Display3fmt
.text*_RNvXsZ_Nt*5alloc6stringNt*6StringNtNt*4core3fmt5Write10write_char
.text*_RNvXsd_NtNtNt*4core3fmt3num3impyNt*7Display3fmt
.text*_RNvXse_NtNtNt*4core3fmt3num3impxNt*7Display3fmt
.text*_RNvXsr_Nt*6config5valueNt*5ValueNtNt*4core5clone5Clone5clone
.text*_RNvXst_NtNt*4core3str7patternReNt*7Pattern15is_contained_in .text._Exit .text._IO_cleanup
.text._IO_default_finish .text._IO_doallocbuf .text._IO_file_close .text._IO_file_close_it
.text._IO_file_doallocate .text._IO_file_finish .text._IO_file_fopen .text._IO_file_open
.text._IO_file_read .text._IO_file_seek .text._IO_file_seekoff .text._IO_file_stat
.text._IO_file_underflow .text._IO_file_xsgetn .text._IO_flush_all_lockp .text._IO_link_in
.text._IO_new_file_init_internal .text._IO_no_init .text._IO_seekoff_unlocked .text._IO_setb
.text._IO_sgetn .text._IO_switch_to_get_mode .text._IO_un_link .text._IO_un_link.*
.text._IO_unsave_markers .text.__close_nocancel .text.__ctype_init .text.__cxa_atexit
.text.__deregister_frame_info .text.__deregister_frame_info_bases .text.__errno_location
.text.__fopen_internal .text.__init_misc .text.__internal_atexit
.text.__libc_alloc_buffer_alloc_array .text.__libc_cleanup_pop_restore
.text.__libc_cleanup_push_defer .text.__libc_early_init .text.__libc_init_first
.text.__libc_setup_tls .text.__libc_sigaction .text.__lll_elision_init .text.__memcmp_avx2_movbe
.text.__memcpy_avx_unaligned_erms .text.__mempcpy_avx_unaligned_erms
.text.__memset_avx2_unaligned_erms .text.__new_exitfn .text.__offtime .text.__open_nocancel
.text.__pthread_mutex_unlock_usercnt .text.__pthread_tunables_init .text.__read_nocancel
.text.__register_frame_info .text.__run_exit_handlers .text.__sigjmp_save .text.__sigsetjmp
.text.__strchr_avx2 .text.__strcmp_avx2 .text.__strcspn_sse42 .text.__strlen_avx2
.text.__strncmp_avx2 .text.__strrchr_avx2 .text.__strstr_sse2_unaligned .text.__tls_init_tp
.text.__tls_pre_init_tp .text.__tunable_get_val .text.__tunable_set_val .text.__tunables_init
.text.__tz_convert .text.__tzfile_compute .text.__tzfile_read .text.__tzstring .text.__tzstring_len
.text.__underflow .text._dl_aux_init .text._dl_debug_initialize .text._dl_dst_count
.text._dl_early_allocate .text._dl_find_object_from_map .text._dl_find_object_init
.text._dl_get_origin .text._dl_init_paths .text._dl_non_dynamic_init .text._dl_protect_relro
.text._dl_relocate_static_pie .text._dl_tls_static_surplus_init .text._dlfo_process_initial
.text._dlfo_process_initial_noncontiguous_map .text._dlfo_sort_mappings.* .text._int_free
.text._int_malloc .text._int_realloc .text._setjmp .text.alarm .text.alloc_perturb .text.bcmp
.text.brk .text.call_fini .text.calloc .text.clock_gettime .text.close .text.do_tunable_update_val
.text.exit .text.expand_dynamic_string_token .text.fclose .text.fileno .text.fillin_rpath.*
.text.floor .text.fopen .text.fread_unlocked .text.free .text.fseek .text.fstat .text.fstatat
.text.ftello .text.get_common_cache_info.* .text.get_common_indices.* .text.get_extended_indices.*
.text.getenv .text.getrandom .text.getrlimit .text.handle_intel.* .text.index
.text.intel_check_word.* .text.isatty .text.localtime_r .text.lseek .text.main .text.malloc
.text.malloc_consolidate .text.memchr .text.memcpy .text.memmove .text.mempcpy .text.memset
.text.mprotect .text.open .text.pthread_mutex_lock .text.pthread_mutex_unlock .text.ptmalloc_init.*
.text.rawmemchr .text.read .text.realloc .text.rindex .text.round .text.sbrk .text.sigaction
.text.signal .text.stpcpy .text.strcasecmp .text.strcasecmp_l .text.strchrnul .text.strcmp_ifunc
.text.strcpy .text.strcspn .text.strdup .text.strlen .text.strncasecmp .text.strncasecmp_l
.text.strncmp .text.strncpy .text.strnlen .text.strpbrk .text.strsep .text.strspn .text.strstr
.text.syscall .text.sysmalloc .text.tcache_init.* .text.tcgetattr .text.tzset .text.tzset_internal
.text.unlink_chunk.* .text.update_active.* .text.wcslen .text.wcsnlen .text.wmemchr .text.wmemset
.text.write
)
/* After a reply */
*(
.text*11remove_file* .text*12thread_local* .text*16CompactFormatter* .text*17extend_from_slice*
.text*17into_boxed_os_str* .text*4Iter*7Reading* .text*4file* .text*4itoa* .text*4zmij*
.text*5files* .text.flock .text.pthread_key_create .text.pthread_key_delete
.text.pthread_setspecific .text.unlink
)
}
} INSERT BEFORE .text;
