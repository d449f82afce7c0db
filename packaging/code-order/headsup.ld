/* Generated: docs/performance.md says how and why. It only moves code, so an outdated name does no harm. */
SECTIONS {
.text.common : {
/* Each reconcile */
*(
.text*10BackupList* .text*10Equivalent* .text*10FileChange* .text*10FrameCodec*
.text*10JoinHandle*6future* .text*10MutexGuard* .text*10OwnedTasks* .text*10Remembered*
.text*10TimeSource* .text*10TimerEntry* .text*10TtyPainter*5paint* .text*10TtyPainter*7Mailbox*
.text*10Utf8Chunks* .text*10big_notify* .text*10deallocate* .text*10drop_waker* .text*10from_boxed*
.text*10from_reply* .text*10if_present* .text*10is_working* .text*10path_watch* .text*10poll_delay*
.text*10poll_ready* .text*10reregister* .text*10serde_json*10dying_next* .text*10status_dir*
.text*10take_ended* .text*10title_file* .text*10watch_exit* .text*11BuildHasher*7PathBuf*
.text*11Description*4core* .text*11DriverGuard* .text*11FocusReport* .text*11PaintChange*
.text*11ServerState*4core* .text*11WindowFocus* .text*11clone_waker*
.text*11collections*16OwnedRevokedCert* .text*11collections*6Extend* .text*11collections*7WireRow*
.text*11end_orphans* .text*11is_outdated* .text*11keep_set_up* .text*11known_homes*
.text*11linked_list* .text*11make_future* .text*11memrchr_raw* .text*11new_timeout*
.text*11poll_future* .text*11send_modify* .text*11set_watched*3vec* .text*11spec_extend*4core*
.text*11status_file* .text*11suspensions* .text*11tungstenite*1t* .text*11wake_by_val*
.text*12InnerReadDir* .text*12InternalNode*3vec* .text*12InternalNode*7set_val*
.text*12MetricsBatch* .text*12MuxedMessage* .text*12SessionActor*6Worker* .text*12atomic_waker*
.text*12buffer_frame*3net* .text*12format_inner* .text*12futures_task* .text*12pad_integral*
.text*12read_journal* .text*12read_records* .text*12scheduled_io* .text*12send_message*
.text*12sharded_list* .text*12thread_rng_n* .text*12thread_start* .text*12trim_matches*1t*
.text*12try_join_all* .text*13DisplayTarget*4drop* .text*13apply_resumed* .text*13changed_since*
.text*13park_internal* .text*13reserve_inner* .text*13shared_v_drop* .text*13start_batches*
.text*14ExtractIfInner*11update_some* .text*14ForegroundScan* .text*14TargetSessions*4core*
.text*14TmuxConnection*7Mailbox* .text*14driftsort_main*14run_due_checks*
.text*14driftsort_main*8platform* .text*14grow_amortized* .text*14handle_message*
.text*14memchr_aligned* .text*14poll_read_priv* .text*14refresh_status* .text*14release_shared*
.text*14spinner_frames* .text*14try_maybe_done* .text*14unread_history*
.text*15ITermConnection*5paint* .text*15ITermConnection*5serve* .text*15ITermConnection*7Mailbox*
.text*15NotifiedProject* .text*15QuotaAggregator*6handle* .text*15SettingsWatcher*7Mailbox*
.text*15WebSocketStream* .text*15batch_semaphore* .text*15can_read_output* .text*15check_for_drift*
.text*15clear_readiness* .text*15from_utf8_lossy* .text*15poll_write_priv* .text*15process_at_time*
.text*15process_message* .text*16MessageAdmission* .text*16RestoreOnPending*
.text*16RwLockWriteGuard* .text*16WebSocketContext*3net* .text*16extract_if_inner*
.text*16free_boxed_slice* .text*16has_pending_work* .text*16into_boxed_slice*
.text*16read_description* .text*16trim_end_matches* .text*17DiscoveredSession*
.text*17GlobalOrphanQueue* .text*17NotifyWaitersList* .text*17StringValueParser*
.text*17advance_unchecked* .text*17borrow_and_update* .text*17dedup_sorted_iter*6option*
.text*17tokio_tungstenite*4Read* .text*17wake_by_the_clock* .text*18AtomicNotification*
.text*18compare_components* .text*18listen_in_priority* .text*18transition_to_idle*
.text*19ask_again_if_unsure* .text*19learn_earlier_looks* .text*19schedule_all_checks*
.text*19set_current_task_id* .text*1f*12take_updates* .text*20SplitAsciiWhitespace*
.text*20has_budget_remaining* .text*20promotable_even_drop* .text*21add_starting_sessions*
.text*21do_reserve_and_handle* .text*21read_due_descriptions* .text*21signed_duration_since*
.text*21transition_to_running* .text*22schedule_active_checks* .text*22transition_to_complete*
.text*22transition_to_terminal* .text*25check_who_sets_the_status*
.text*25from_num_days_from_ce_opt* .text*2Rx*12MuxedMessage* .text*2Rx*16SupervisionEvent*
.text*2os*6Global* .text*2os*6Handle* .text*2os*6stream* .text*30find_leaf_edges_spanning_range*
.text*33transition_to_join_handle_dropped* .text*3Map*22changes_of_outer_panes*
.text*3Mut*4path*14find_key_index* .text*3Vec*12SessionEntry* .text*3Vec*4core*6Extend*
.text*3Vec*6string*4Drop* .text*3age* .text*3any*7type_id* .text*3cvt* .text*3fmt*5write*
.text*3ids*16choose_parent_kv* .text*3map*4Look* .text*3map*9Discovery* .text*3now* .text*3pad*
.text*3ptr*13DisplayTarget* .text*3ptr*15ITermConnection* .text*3ptr*3Tab*
.text*3ptr*3vec*8ServerId* .text*3ptr*4Look* .text*3ptr*5Cause* .text*3ptr*5entry*14TargetSessions*
.text*3ptr*5reply* .text*3ptr*6Dialog* .text*3ptr*6Output*3vec* .text*3ptr*6domain*5Paint*
.text*3ptr*7Profile* .text*3ptr*7ReadDir* .text*3ptr*7headsup*4Task* .text*3ptr*8DirEntry*
.text*3ptr*8ServerId* .text*3raw*9terminals*14current_thread* .text*3rev*5array* .text*3rng*
.text*3set*8IntoIter*3std* .text*3set*8IntoIter*5hosts* .text*3sip* .text*3std*11OpenOptions*
.text*3std*12Discriminant* .text*3std*12start_thread* .text*3std*14start_watchdog* .text*3std*4Hash*
.text*3std*4lock* .text*3std*4open* .text*3std*5sleep* .text*3std*6Hasher*
.text*3std*7set_val*4Drop* .text*3std*7set_val*6insert* .text*3std*8metadata* .text*3std*9Reconcile*
.text*3tty*4send* .text*3tty*5nudge* .text*3vec*5Drain*8platform* .text*3vec*6string*10insert_fit*
.text*3vec*7set_val*3ops* .text*3vec*8Property* .text*4CStr* .text*4Iter*10TargetView*
.text*4Iter*12SessionEntry* .text*4Iter*3std*7set_val* .text*4Iter*5Paint*
.text*4Iter*6string*7set_val* .text*4Iter*7set_val*8iterator* .text*4Link*6report* .text*4Lock*
.text*4Ping* .text*4Poll* .text*4Root* .text*4Size* .text*4Task*3ops* .text*4Task*5entry*
.text*4bool* .text*4core*11SessionInfo* .text*4core*4Args* .text*4core*4Link* .text*4core*5Shown*
.text*4core*6Change* .text*4core*6Record* .text*4host*4when* .text*4host*5nudge*
.text*4host*7Message* .text*4info* .text*4kind* .text*4list*10dying_next* .text*4list*9discovery*
.text*4main* .text*4node*2os* .text*4pane*9PartialEq* .text*4path*4join* .text*4pids*
.text*4poll*11WorkerActor* .text*4read*5inner* .text*4rest* .text*4tick* .text*4tmux*12take_changes*
.text*4tmux*5nudge* .text*4tmux*6Client* .text*4tmux*6Server*5paint* .text*4wake*
.text*4wire*6Layout* .text*4wire*6Window* .text*4wire*7request* .text*5Agent*9discovery*
.text*5Child*4core* .text*5Empty* .text*5Immut*7headsup* .text*5Paint*4drop* .text*5Sleep*4core*
.text*5Stage*3pin* .text*5Stamp* .text*5Timer* .text*5Write*5write* .text*5actor*10Reconciler*
.text*5actor*9Reconcile* .text*5aging* .text*5alloc*10find_block* .text*5alloc*11PaintChange*
.text*5alloc*14SlicePartialEq* .text*5alloc*5reply* .text*5alloc*6Record* .text*5alloc*9write_str*
.text*5arith* .text*5audit* .text*5bytes*4from* .text*5clock* .text*5drift*14run_due_checks*
.text*5drift*9ProcessId*3cmp* .text*5hosts*4push* .text*5index*5range* .text*5int32* .text*5int64*
.text*5iterm*12take_changes* .text*5iterm*4send* .text*5iterm*5nudge* .text*5known*
.text*5local*3Key*14find_key_index* .text*5local*3get* .text*5local*7set_val*6insert*
.text*5paint*10dying_next* .text*5prost*7Profile* .text*5quota*4when* .text*5quota*5nudge*
.text*5spawn*6Output* .text*5tokio*10Supervisor* .text*5tokio*14ActiveSettings*
.text*5tokio*7current* .text*5waker*11wake_by_ref* .text*5watch*6borrow* .text*5wheel*
.text*6Colors*2of* .text*6Driver* .text*6Notify* .text*6Output*4sync* .text*6Output*7connect*
.text*6RawVec*3vec* .text*6RawVec*4core* .text*6RawVec*7reqwest* .text*6Shells*3all* .text*6Signal*
.text*6Source*4core*6traits* .text*6agents*14find_key_index* .text*6agents*4name*
.text*6copied*5named* .text*6daemon*4Look* .text*6daemon*8Delivery* .text*6driver* .text*6ensure*
.text*6getenv* .text*6inject* .text*6open_c* .text*6option*5Child* .text*6reader*4open*
.text*6resize* .text*6string*4join* .text*6string*7Display* .text*6string*7set_val*3get*
.text*6unpark* .text*6varint* .text*7Command*3run* .text*7FileExt* .text*7Mailbox*4send*
.text*7OwnedFd* .text*7PaneRow*3get* .text*7Profile*3ops* .text*7Profile*7request* .text*7RawTask*
.text*7ReadDir*4core* .text*7Segment*5clone* .text*7Summary* .text*7ToOwned* .text*7Trailer*
.text*7arrived* .text*7changed* .text*7convert*10SystemTime* .text*7created* .text*7elapsed*
.text*7headsup*4Node* .text*7headsup*5Actor* .text*7headsup*7current*
.text*7headsup*7set_val*10dying_next* .text*7headsup*7set_val*4Drop* .text*7memrchr*
.text*7oneshot*8complete* .text*7options*5write* .text*7palette* .text*7set_val*10dying_next*
.text*7set_val*16push_with_handle* .text*7sets_up* .text*8AllowStd*3std* .text*8BTreeSet*8IntoIter*
.text*8ExitCode* .text*8Instance*4core* .text*8IntoIter*4pane*4Drop* .text*8IntoIter*5Cause*
.text*8IntoIter*9Utf8Bytes* .text*8LeafNode*3vec* .text*8LeafNode*6string* .text*8LeafNode*7set_val*
.text*8Notified* .text*8RawValue*4drop* .text*8Receiver*5Views* .text*8RxFuture* .text*8Schedule*
.text*8ServerId*12new_internal* .text*8ServerId*14find_key_index* .text*8ServerId*4Drop*
.text*8ServerId*6string*8iterator* .text*8Timespec* .text*8alert_at* .text*8call_all*
.text*8chacha20* .text*8cpu_time* .text*8discover* .text*8encoding*6string* .text*8env_path*
.text*8lock_api*9ScanState* .text*8navigate* .text*8platform*12new_internal*
.text*8platform*16from_sorted_iter* .text*8platform*2of* .text*8platform*3get*
.text*8platform*5ended* .text*8read_dir* .text*8run_task* .text*8schedule*5alloc* .text*8set_tree*
.text*8settings*5nudge* .text*8split_to* .text*8take_due* .text*9ChildSpec*5check* .text*9DirStream*
.text*9EventLoop*3run* .text*9HostActor*5rules* .text*9HostActor*7Mailbox* .text*9LocalHost*4poll*
.text*9ProcessId*4drop* .text*9SessionId*7set_val*4Edge* .text*9WebSocket* .text*9drop_dead*
.text*9file_name* .text*9from_utf8* .text*9next_task* .text*9processes* .text*9readiness*
.text*9reconcile* .text*9rfind_raw* .text*9scheduler*11wake_by_ref* .text*9scheduler*4park*
.text*9terminals*4save* .text*9terminals*5Focus* .text*9terminals*5count* .text*9terminals*6follow*
.text*9try_statx* .text*9wake_list* .text*_RINvMNt*4core3stre5parsexE*7headsup
.text*_RINvMNt*4core3stre5parseyE*7headsup
.text*_RINvMs0_NtNtNt*5alloc11collections5btree6searchINtNt*4node7NodeRefNtNt*6marker3MutReNtNt*6string6StringNt*14LeafOrInternalE14find_key_index*E*7headsup
.text*_RINvMs9_NtNtNt*5alloc11collections5btree4nodeINt*7NodeRefNtNt*6marker5OwnedmNtNt*7set_val9SetValZSTNt*8InternalE12new_internalNtNt*5alloc6GlobalE*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapReNtNt*6string6StringE27bulk_build_from_sorted_iterINtNt*3vec3VecT*EEE*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapReNtNt*6string6StringE3get*E*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapReNtNt*6string6StringE3geteE*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapmNtNt*7set_val9SetValZSTE27bulk_build_from_sorted_iterINtNtNtNt*4core4iter8adapters3map3MapINtNtNt*3vec9into_iter8IntoItermENCINvMse_Nt*3setINt*8BTreeSetmE16from_sorted_iter*E0EE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeAINtNt*6option6OptionNtNt*5alloc6string6StringEj2_E*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VecNtNt*6string6StringEE*6config
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VecNtNtNt*7headsup6domain4pane6PaneIdEE*
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNtNt*5alloc11collections5btree17dedup_sorted_iter15DedupSortedIterReNtNt*6string6StringINtNtNt*3vec9into_iter8IntoIterT*EEEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*3std2io5error5ErrorE*5hyper
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*5tokio4time5sleep5SleepE*
.text*_RINvNt*4core3ptr13drop_in_placeSINtNt*5alloc3vec3VecNtNt*6string6StringEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeSNtNtNt*7headsup5hosts5entry12SessionEntryE*
.text*_RINvNt*4core3ptr13drop_in_placeSNtNtNt*7headsup6domain4pane6PaneIdE*
.text*_RINvNt*5alloc3vec9from_elemhE*12aho_corasick
.text*_RINvNtNtNt*4core5slice4sort6stable14driftsort_mainmNvYmNtNt*3cmp10PartialOrd2ltINtNt*5alloc3vec3VecmEE*7headsup
.text*_RINvNtNtNt*4core5slice4sort8unstable7ipnsortmNvYmNtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6stable5drift4sortmNvYmNtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RNCNCNvMs2_Nt*6ractor5actorINt*12ActorRuntimeNtNtNt*7headsup6daemon10supervisor10SupervisorE15processing_loop00*
.text*_RNCNCNvMs2_Nt*6ractor5actorINt*12ActorRuntimeNtNtNt*7headsup6daemon5actor11WorkerActorE15processing_loop00*
.text*_RNCNvMNtNt*7headsup6daemon6healthNt*6Health14start_watchdog0*
.text*_RNv*7___rustc12___rust_alloc .text*_RNv*7___rustc14___rust_realloc
.text*_RNvMNtNtNt*7headsup5hosts5local9collectorNt*9Collector12reload_homes
.text*_RNvMs16_Nt*3std4pathNt*4Path5__join
.text*_RNvMs3_Nt*5alloc7raw_vecINt*6RawVecAxj6_E8grow_one*7headsup
.text*_RNvMs4_Nt*5alloc7raw_vecNt*11RawVecInner11finish_grow*
.text*_RNvMs4_Nt*5alloc7raw_vecNt*11RawVecInner11finish_grow*14icu_normalizer
.text*_RNvMs4_Nt*5alloc7raw_vecNt*11RawVecInner11finish_grow*3std
.text*_RNvMs4_Nt*5alloc7raw_vecNt*11RawVecInner11finish_grow*5gimli
.text*_RNvMs6_NtNtNtNt*5alloc11collections5btree3map5entryINt*11VacantEntryReNtNt*6string6StringE12insert_entry*7headsup
.text*_RNvMs_Nt*5alloc5boxedINt*3BoxINtNtNtNt*11collections5btree4node8LeafNodeI*ShEjEE13new_uninit_in*12aho_corasick
.text*_RNvMs_NtNt*7headsup6daemon4tmuxNt*14TmuxConnection6finish
.text*_RNvMs_NtNtNt*7headsup9terminals3tty7painterNt*7Painter8mark_all
.text*_RNvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapReNtNt*6string6StringE6insert*7headsup
.text*_RNvMsu_NtNtNt*5alloc11collections5btree4nodeINt*7NodeRefNtNt*6marker3MutReNtNt*6string6StringNt*4LeafE16push_with_handle*7headsup
.text*_RNvMsv_NtNtNt*5alloc11collections5btree4nodeINt*7NodeRefNtNt*6marker3MutmNtNt*7set_val9SetValZSTNt*8InternalE4push*7headsup
.text*_RNvNt*3std3env7__var_os .text*_RNvNtNt*5tokio4time5sleep5sleep
.text*_RNvNtNtNt*7headsup9terminals4tmux7options11update_some
.text*_RNvNtNtNt*7headsup9terminals6iterm27painter5looks
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapmNtNt*7set_val9SetValZSTENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXs1i_Nt*4core3fmtReNt*7Display3fmt*20unicode_segmentation
.text*_RNvXs4_Nt*5alloc6stringNt*6StringNtNt*4core5clone5Clone5clone
.text*_RNvXs5_NtNt*5alloc3vec5drainINt*5DrainhENtNtNt*4core3ops4drop4Drop4drop*12regex_syntax
.text*_RNvXs6_NtNt*5tokio4task4coopINt*4CoopNCINvNtNt*4sync5watch12changed_impluE0ENtNtNt*4core6future6future6Future4poll*
.text*_RNvXs8_NtNtNt*4core3fmt3num3impmNt*7Display3fmt
.text*_RNvXs_NtNtNt*7headsup5hosts5local4hostNt*9LocalHostNt*4Host12take_updates
.text*_RNvXsd_NtNtNt*4core3fmt3num3impyNt*7Display3fmt
.text*_RNvXse_NtNt*5alloc3vec9into_iterINt*8IntoIterTReNtNt*6string6StringEENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text.__udivti3 .text.main
)
/* Every daemon */
*(
.text*10AnyValueId* .text*10Checkpoint* .text*10Components* .text*10CountLatch* .text*10DaemonLock*
.text*10Difference* .text*10DirBuilder* .text*10FusedChild* .text*10InboxActor*5start*
.text*10IsTerminal* .text*10LaneUpdate* .text*10MakeWriter* .text*10MapVisitor*4core*
.text*10PaneSearch* .text*10ReadBuffer* .text*10SecondCopy* .text*10SmallCache* .text*10Subcommand*
.text*10Supervisor*3new* .text*10Supervisor*5spawn* .text*10Supervisor*5start*
.text*10TargetView*2of* .text*10TargetView*4Edge* .text*10TargetView*8Internal* .text*10TtyPainter*
.text*10WakerProxy* .text*10apply_hook* .text*10ask_sqlite* .text*10assign_int* .text*10begin_pass*
.text*10call_count* .text*10close_span* .text*10dispatcher* .text*10from_bytes*
.text*10gnu_screen*6traits* .text*10ignore_str* .text*10index_into* .text*10index_keys*
.text*10iter_inner* .text*10long_about* .text*10lost_hosts* .text*10new_socket* .text*10object_ref*
.text*10peek_error* .text*10placements*4list* .text*10placements*6traits*
.text*10rayon_core*9terminate* .text*10serde_json*14PathBufVisitor*
.text*10serde_json*15next_value_seed*3std* .text*10serde_json*15next_value_seed*5value*
.text*10serde_json*27bulk_build_from_sorted_iter* .text*10serde_json*4core*4Drop*
.text*10serde_json*4from* .text*10serde_json*5Clone* .text*10serde_json*5Value*9Serialize*5alloc*
.text*10serde_json*5error*7Display* .text*10serde_json*8evidence* .text*10serde_json*9Attention*
.text*10set_status* .text*10settle_all* .text*10shell_word* .text*10small_cstr*
.text*10sources_of*3all* .text*10statusline*4when* .text*10statusline*5nudge* .text*10std_detect*
.text*10styled_str*4core* .text*10subcommand* .text*10take_error* .text*10try_append*1t*
.text*10version_of* .text*10write_lock* .text*11Antigravity* .text*11BuildHasher*13serde_spanned*
.text*11BuildHasher*4path* .text*11BuildHasher*7inotify* .text*11EscapeGuard* .text*11FilterState*
.text*11FolderWatch* .text*11FormatEvent* .text*11MessageHead* .text*11QuotaAlerts*5actor*
.text*11SessionInfo* .text*11SessionTabs*6traits* .text*11StrSearcher* .text*11TitleReader*5actor*
.text*11UndoSession*6insert* .text*11UnownedTask* .text*11Unsupported* .text*11ValueParser*
.text*11WireAccount* .text*11agent_title* .text*11build_child* .text*11capture_env*
.text*11collect_str* .text*11collections*5Value*4next* .text*11collections*6option*4Drop*
.text*11collections*6string*5Clone* .text*11collections*6string*5Value*6insert*
.text*11collections*8IntoIter*6string*4Drop* .text*11contains_id* .text*11current_exe*
.text*11depth_below* .text*11destructors* .text*11environment* .text*11file_rotate*9write_all*
.text*11from_shared* .text*11has_history* .text*11insert_full* .text*11insert_tail*4path*3cmp*
.text*11insert_tail*4path*5alloc* .text*11into_future*4core* .text*11is_replaced*
.text*11join_handle* .text*11matched_arg*4core* .text*11named_homes* .text*11note_launch*
.text*11object_drop*5Error* .text*11parse_ident* .text*11partial_cmp* .text*11remove_file*
.text*11repair_list* .text*11session_key* .text*11shani_cpuid* .text*11shared_drop*
.text*11sockaddr_un* .text*11spec_extend*12clap_builder* .text*11spec_extend*6string*
.text*11static_drop* .text*11supervision* .text*11title_parts* .text*11to_path_buf*
.text*11tungstenite*1t* .text*11update_name* .text*11value_names* .text*12DefaultSpawn*
.text*12DetailedStep*10serde_json* .text*12Discriminant* .text*12DisplayError*
.text*12HostTerminal*4core* .text*12InternalNode* .text*12Intersection* .text*12KittyPainter*4load*
.text*12OffsetFormat*4core* .text*12ParserNumber* .text*12ServerConfig*6traits*
.text*12SessionActor* .text*12SessionEntry*5clone* .text*12ShownRequest*4core*
.text*12WaitNotifier*4core* .text*12WindowAlerts*4core* .text*12WorkerThread* .text*12add_defaults*
.text*12augment_args* .text*12busy_timeout* .text*12canonicalize* .text*12change_focus*
.text*12check_totals* .text*12connect_with* .text*12create_named* .text*12current_span*
.text*12default_home* .text*12do_post_stop* .text*12do_pre_start* .text*12double_ended*
.text*12downcast_raw* .text*12drop_handler* .text*12global_names* .text*12has_next_key*
.text*12init_current* .text*12make_handler* .text*12matches_copy* .text*12merge_copies*
.text*12panes_in_use* .text*12parse_number* .text*12parse_status* .text*12poll_evented*
.text*12quota_alerts*5nudge* .text*12read_request* .text*12refuse_newer* .text*12registration*
.text*12release_hold* .text*12reload_homes* .text*12rewrite_copy* .text*12send_replace*
.text*12send_summary* .text*12spawn_linked* .text*12sqlite_files* .text*12start_thread*
.text*12start_worker*7Control* .text*12state_counts* .text*12strip_prefix* .text*12strip_suffix*
.text*12take_changes* .text*12take_prompts* .text*12to_lowercase* .text*12to_uppercase*
.text*12tracing_core*5Event* .text*12tracing_core*5Field* .text*12trim_matches*4char*
.text*12usable_cores* .text*12windows_home* .text*13BudgetUpdater*
.text*13DisplayTarget*10dying_next* .text*13DisplayTarget*4next* .text*13FormatIso8601*
.text*13KeyClassifier* .text*13NamedTempFile* .text*13RawTableInner*5Known* .text*13SliceContains*
.text*13SplitInternal*4next* .text*13StringVisitor*9visit_str* .text*13ask_terminals*
.text*13catch_up_with* .text*13clone_subtree*3ids* .text*13clone_subtree*6PaneId*
.text*13clone_subtree*6daemon* .text*13clone_subtree*6string*10serde_json* .text*13cstring_array*
.text*13do_post_start* .text*13drop_in_place*4load* .text*13drop_in_place*6notify*5Error*
.text*13drop_in_place*6string*10serde_json*5Value* .text*13drop_in_place*6string*6Option*
.text*13event_enabled* .text*13execute_batch* .text*13from_borrowed* .text*13from_pathname*
.text*13glibc_version* .text*13limited_until* .text*13new_uninit_in* .text*13new_zeroed_in*
.text*13note_launches* .text*13peek_position* .text*13poll_interval* .text*13push_back_mut*
.text*13raw_statement* .text*13read_settings* .text*13reserve_exact* .text*13scan_suffixes*
.text*13simd_contains* .text*14ActiveSettings* .text*14AttributeValue* .text*14CryptoProvider*
.text*14DefaultVisitor* .text*14EscapingWriter* .text*14ExtractIfInner*13replace_hosts*
.text*14ExtractIfInner*14set_placements* .text*14ExtractIfInner*7headsup*15take_over_hosts*
.text*14INotifyWatcher* .text*14SplitInclusive* .text*14StatementCache* .text*14StatuslineFeed*
.text*14TabNamePainter*10gnu_screen* .text*14TabNamePainter*3App* .text*14TabNamePainter*6zellij*
.text*14TargetSessions*4Edge* .text*14TargetSessions*6insert* .text*14TmuxConnection*4core*
.text*14TmuxVisibility* .text*14TwoWaySearcher* .text*14catch_up_while* .text*14check_writable*
.text*14decode_current* .text*14default_values* .text*14do_count_chars*
.text*14driftsort_main*12ServerConfig* .text*14driftsort_main*13DisplayTarget*
.text*14driftsort_main*4Tree* .text*14driftsort_main*4list* .text*14driftsort_main*6PaneId*3cmp*
.text*14driftsort_main*6string*10PartialOrd* .text*14extend_trusted*6cloned*
.text*14extend_trusted*9into_iter* .text*14f64_from_parts* .text*14followed_hosts*
.text*14handle_inotify* .text*14max_level_hint* .text*14prepare_resize* .text*14required_graph*
.text*14save_new_homes* .text*14set_join_waker* .text*14spec_from_elem*3map* .text*14with_pair_impl*
.text*14write_hundreds* .text*15AsyncInstrument* .text*15CachedStatement* .text*15ClientHandshake*
.text*15ITermConnection*4core* .text*15IdleNotifiedSet*3new* .text*15IdleNotifiedSet*4core*
.text*15InlinedFunction* .text*15OwnedSignedData* .text*15RestoreRecorder*5actor*
.text*15RestoreRecorder*6handle* .text*15SessionRegistry*6insert* .text*15SessionRegistry*6remove*
.text*15SessionRegistry*6traits* .text*15SettingsWatcher* .text*15TerminalPainter*5actor*
.text*15WatchDescriptor*3vec*4hash* .text*15WindowsTerminal*4name* .text*15assign_raw_blob*
.text*15call_once_force*7headsup* .text*15copy_from_slice* .text*15crossbeam_deque*
.text*15crossbeam_epoch* .text*15crossbeam_epoch*7default* .text*15crossbeam_epoch*9collector*
.text*15deserialize_str*13StringVisitor* .text*15files_set_aside* .text*15hash_bytes_long*
.text*15hash_elem_using* .text*15index_or_insert* .text*15is_mid_rotation* .text*15merge_with_copy*
.text*15next_value_seed*6domain* .text*15observe_changes* .text*15prepare_archive*
.text*15replace_durably* .text*15resolve_pending* .text*15spawn_unchecked*5serve*
.text*15try_reserve_one* .text*15update_sessions* .text*15use_small_cache*
.text*15visible_entries*3ops* .text*15windows_sources* .text*16CompactFormatter*3std*
.text*16CompactFormatter*3web* .text*16CompactFormatter*4pane* .text*16CompactFormatter*5event*
.text*16CompactFormatter*5hosts* .text*16CompactFormatter*6chrono* .text*16CompactFormatter*6string*
.text*16CompactFormatter*8protocol* .text*16MapKeySerializer* .text*16RngSeedGenerator*
.text*16SupervisionEvent* .text*16TimelineRecorder*5actor* .text*16add_single_watch*
.text*16drop_entry_waker* .text*16drop_inner_table*3std* .text*16drop_inner_table*4path*
.text*16get_matches_with* .text*16has_next_element* .text*16inner_connection*
.text*16num_days_from_ce* .text*16push_with_handle* .text*16registration_set*
.text*16set_current_info* .text*16small_probe_read*2fs* .text*16starts_a_session*
.text*16symlink_metadata* .text*16try_from_generic* .text*16try_insert_entry*
.text*16wait_with_output* .text*16wake_any_threads* .text*17IntoClientRequest*
.text*17NonBlockingResult* .text*17clone_entry_waker* .text*17decode_error_kind*
.text*17dedup_sorted_iter*3vec* .text*17dedup_sorted_iter*6daemon*
.text*17dedup_sorted_iter*6domain* .text*17default_write_fmt*5alloc* .text*17into_boxed_os_str*
.text*17new_uninitialized* .text*17notify_supervisor* .text*17promote_to_shared*
.text*17register_callsite* .text*17request_attention* .text*17shallow_clone_vec*
.text*17try_reserve_exact* .text*17wake_entry_by_ref* .text*18checked_add_offset*
.text*18checked_add_signed* .text*18checked_sub_signed* .text*18format_escaped_str*5alloc*
.text*18leave_conversation* .text*18open_conversations* .text*18parse_object_colon*
.text*18prepare_with_flags* .text*18save_in_background* .text*18tracing_subscriber*7Display*
.text*18trim_start_matches* .text*19hashmap_random_keys* .text*19possible_subcommand*
.text*19read_until_internal* .text*19skip_to_escape_slow* .text*19subcommand_internal* .text*1t*2eq*
.text*20forget_what_is_shown* .text*20record_after_changes* .text*20signal_hook_registry*
.text*20use_batch_scheduling* .text*20vec_with_initialized* .text*21available_parallelism*
.text*21default_chaining_impl* .text*21deserialize_raw_value* .text*21fill_in_global_values*
.text*21follow_at_the_pace_of* .text*21promotable_even_clone* .text*21read_available_events*
.text*21spec_from_iter_nested*5Views* .text*22drop_foreign_variables*
.text*22raise_descriptor_limit* .text*22start_tray_when_wanted* .text*22update_renamed_targets*
.text*23BorrowedRawDeserializer* .text*23get_required_usage_from* .text*23required_unless_present*
.text*24buffer_capacity_required* .text*24validate_authority_bytes*
.text*25insertion_sort_shift_left*6string* .text*25parse_headers_iter_uninit*
.text*26handle_supervision_message* .text*27ensure_log_directory_exists*
.text*27format_escaped_str_contents* .text*27linux_android_with_fallback*
.text*28MicroSecondsTimestampVisitor* .text*29execute_with_bound_parameters*
.text*29fix_right_border_of_plentiful* .text*2N6* .text*2de*3end* .text*2fs*4read*7PathBuf*
.text*2fs*9write_all* .text*2gc* .text*2io*4from* .text*2rc*
.text*32arcinner_layout_for_value_layout* .text*32forget_allocation_drop_remaining*
.text*33extract_subprotocols_from_request* .text*36parse_with_config_and_uninit_headers*
.text*3Arc*6Packet* .text*3Arg*3ops* .text*3Arg*7headsup* .text*3Cow*4core* .text*3Mut*4Look*
.text*3One* .text*3Ord* .text*3Ssh*4name* .text*3Ssh*5focus* .text*3Uri*1t* .text*3Vec*3utc*
.text*3Vec*9any_value* .text*3due* .text*3fmt*3Cow* .text*3map*10Candidates*
.text*3map*11ServerState*5entry* .text*3map*13DisplayTarget*7set_val* .text*3map*4Lane*
.text*3map*4Task* .text*3map*5Cause* .text*3map*5Child* .text*3map*5Shown* .text*3map*7Mailbox*
.text*3map*8handover* .text*3map*9Placement* .text*3ops*12ServerConfig* .text*3ops*5looks*
.text*3ops*6paints* .text*3ops*8Property* .text*3ops*8snapshot* .text*3osc* .text*3ptr*10SentAlerts*
.text*3ptr*10Statusline* .text*3ptr*10TargetView* .text*3ptr*10rayon_core* .text*3ptr*10sources_of*
.text*3ptr*10supervisor*3Key* .text*3ptr*11SessionView* .text*3ptr*11find_copies*
.text*3ptr*12DetailedStep* .text*3ptr*12EndedSession* .text*3ptr*12HostTerminal*
.text*3ptr*12KittyPainter* .text*3ptr*12ServerConfig* .text*3ptr*12WaitNotifier*
.text*3ptr*14TargetSessions* .text*3ptr*14TmuxConnection* .text*3ptr*15TerminalPainter*
.text*3ptr*2Fn* .text*3ptr*3Arg* .text*3ptr*3tty* .text*3ptr*3vec*7PathBuf* .text*3ptr*4File*
.text*3ptr*4Host* .text*3ptr*4Note* .text*3ptr*4Step* .text*3ptr*5Batch* .text*3ptr*5Child*
.text*3ptr*5Color* .text*3ptr*5Hosts* .text*3ptr*5Paint* .text*3ptr*5Views*
.text*3ptr*5alloc*8OsString* .text*3ptr*6Daemon* .text*3ptr*6HostId* .text*3ptr*6Ledger*
.text*3ptr*6Notice* .text*3ptr*6Status* .text*3ptr*6Unread* .text*3ptr*6Viewer* .text*3ptr*6output*
.text*3ptr*6report*7Session* .text*3ptr*6source*6Source* .text*3ptr*6string*6result*6anyhow*
.text*3ptr*7Account* .text*3ptr*7CallRow* .text*3ptr*7Command* .text*3ptr*7Mailbox*7painter*
.text*3ptr*7PaneRow* .text*3ptr*7Problem* .text*3ptr*7Project* .text*3ptr*7Segment*
.text*3ptr*7Timeout*4sync* .text*3ptr*7headsup*5Event* .text*3ptr*7session*7Session*
.text*3ptr*8Declared* .text*3ptr*8Instance* .text*3ptr*8Readings* .text*3ptr*8Snapshot*
.text*3ptr*8protocol*4Item* .text*3ptr*9Dashboard* .text*3ptr*9JoinError* .text*3ptr*9LinkState*
.text*3ptr*9Placement* .text*3ptr*9ProcessId* .text*3ptr*9SessionId* .text*3ptr*9Terminals*
.text*3std*14read_to_string* .text*3std*16from_sorted_iter* .text*3std*2eq* .text*3std*3arg*
.text*3std*3pop* .text*3std*4Cell* .text*3std*4Into* .text*3std*6Thread* .text*3std*7channel*
.text*3std*8IdHasher* .text*3tty*4load* .text*3uds* .text*3vec*10ThreadInfo*
.text*3vec*10dying_next* .text*3vec*10supervisor* .text*3vec*5Cause* .text*3vec*5Drain*5Event*
.text*3vec*6Params* .text*3vec*6string*4from* .text*3vec*6string*6insert* .text*3web*4Drop*
.text*3web*5enter* .text*4Cold* .text*4Coop*5hosts* .text*4Coop*9terminals* .text*4Host*4core*
.text*4Iter*5Marks* .text*4Iter*7Reading* .text*4Kind*7Visitor* .text*4Look*15bulk_steal_left*
.text*4Look*4Edge* .text*4Name*4core* .text*4Rows* .text*4Step*2of* .text*4Step*4core*
.text*4Tmux*10placements* .text*4Tree*5start* .text*4Undo* .text*4Zone*5local* .text*4args*
.text*4bstr* .text*4core*10ArgMatches* .text*4core*10SavedLabel* .text*4core*10UnixStream*
.text*4core*10styled_str* .text*4core*11Description* .text*4core*11InboxHandle*
.text*4core*11WorkerActor*5start* .text*4core*11arg_matcher* .text*4core*11into_future*7painter*
.text*4core*12LedgerHandle* .text*4core*12SavedSession* .text*4core*14find_key_index*
.text*4core*14poll_join_next* .text*4core*16TimelineRecorder* .text*4core*4Call* .text*4core*4Name*
.text*4core*4Plan* .text*4core*4Slot* .text*4core*5Error*7Display* .text*4core*5Share*
.text*4core*5error*1b* .text*4core*5inbox*7Message* .text*4core*5named* .text*4core*6Export*
.text*4core*6Health* .text*4core*6Launch* .text*4core*6Writer* .text*4core*6string*10write_char*
.text*4core*7control*7Request* .text*4core*8Settings* .text*4core*8actor_id*
.text*4core*8rusqlite*10Connection* .text*4core*9HeaderMap* .text*4core*9JustEnded*
.text*4core*9OriginRow* .text*4core*9SentAlert* .text*4core*9statement* .text*4core*9write_fmt*
.text*4get2* .text*4home* .text*4http*6Bucket* .text*4http*8and_then* .text*4iter*4keys*
.text*4iter*9add_items* .text*4itoa* .text*4jump* .text*4list*2of* .text*4list*6notify*4recv*
.text*4look*10properties* .text*4node*7PaneRow* .text*4once*5futex* .text*4pane*4Drop*
.text*4pane*9Serialize* .text*4pass* .text*4path*9drop_slow* .text*4pipe* .text*4plan*10dying_next*
.text*4plan*25merge_tracking_child_edge* .text*4read*13next_key_seed*
.text*4read*17next_element_seed*3std* .text*4read*18deserialize_struct*6PaneId*
.text*4read*18deserialize_struct*8ServerId* .text*4read*7journal*6record* .text*4seed* .text*4simd*
.text*4skip* .text*4soft* .text*4sync*10or_default* .text*4sync*10rayon_core*
.text*4sync*13tmux_messages* .text*4sync*14find_key_index* .text*4sync*4Slot* .text*4sync*4push*
.text*4sync*5waker* .text*4sync*7upgrade* .text*4take*3nth* .text*4take*5Chars* .text*4tmux*4pane*
.text*4tmux*7Message* .text*4tmux*9actor_ref* .text*4tree*6Shared* .text*4unix*4File*
.text*4view*12WaitNotifier* .text*4view*2of* .text*4want* .text*4zmij* .text*5Cause*4Edge*
.text*5Cause*6insert* .text*5Child*4Edge* .text*5Child*8Internal* .text*5Codex*7sources*
.text*5Color*3ops* .text*5Color*4core* .text*5Event*4core* .text*5Event*5clone*
.text*5Event*8describe* .text*5Kitty*4name* .text*5Kitty*7painter* .text*5Moves* .text*5Names*
.text*5Offer* .text*5OsStr* .text*5Paint*5clone* .text*5Paint*6remove* .text*5Parts* .text*5Stdio*
.text*5Union* .text*5Value*2eq* .text*5Views*3set* .text*5Views*6traits* .text*5Watch*1t*
.text*5about* .text*5actor*10InboxActor* .text*5actor*11QuotaAlerts* .text*5actor*11TitleReader*
.text*5actor*12WaitNotifier* .text*5actor*15RestoreRecorder* .text*5actor*15TerminalPainter*
.text*5actor*16TimelineRecorder* .text*5actor*9Dashboard* .text*5after* .text*5agent*6resume*
.text*5agent*7account* .text*5alloc*10difference* .text*5alloc*10push_entry*
.text*5alloc*11collect_seq* .text*5alloc*12SavedSession* .text*5alloc*12get_index_of*
.text*5alloc*4Call* .text*5alloc*5OsStr* .text*5alloc*5Title* .text*5alloc*6Notice*
.text*5alloc*6Prompt* .text*5alloc*7counter* .text*5alloc*7cursors* .text*5batch*4take*
.text*5begin* .text*5block*3new* .text*5claim* .text*5clone*10write_iter* .text*5close*
.text*5color* .text*5cover* .text*5drift*12ServerConfig* .text*5drift*13DisplayTarget*3cmp*
.text*5drift*4Tree* .text*5drift*8Instance*3cmp* .text*5entry*16choose_parent_kv*
.text*5entry*4Edge* .text*5error*6source* .text*5field*5Value* .text*5graph*
.text*5hosts*12insert_entry* .text*5hosts*12new_internal* .text*5hosts*14SlicePartialEq*
.text*5hosts*14find_key_index* .text*5hosts*16push_with_handle* .text*5hosts*2eq* .text*5hosts*2id*
.text*5hosts*3get* .text*5hosts*5hooks* .text*5hosts*5offer* .text*5hosts*7confirm*
.text*5hosts*8catch_up* .text*5inbox*5nudge* .text*5inbox*5serve* .text*5iterm*4when*
.text*5iterm*7Message* .text*5iterm*9connector* .text*5kitty*14host_terminals* .text*5local*2of*
.text*5outer*3get* .text*5paint*15bulk_steal_left* .text*5paint*27bulk_build_from_sorted_iter*
.text*5paint*3get* .text*5paint*4Leaf*4Edge* .text*5paint*4push* .text*5paths* .text*5place*
.text*5prost*6Status* .text*5quota*9actor_ref* .text*5shlex* .text*5state*5named* .text*5title*
.text*5tokio*11WorkerActor* .text*5tokio*4grow* .text*5tokio*4wait* .text*5tokio*5enter*
.text*5tokio*5reply* .text*5tokio*7Builder* .text*5tokio*8Duration* .text*5usage*4Tree*
.text*5waits*5nudge* .text*5waits*6follow* .text*5waker* .text*5watch*3new* .text*5watch*6domain*
.text*5watch*6string* .text*5watch*7channel* .text*5watch*8Receiver* .text*5xsave*
.text*6Bucket*10serde_json* .text*6Client*4call* .text*6Concat* .text*6Events* .text*6Export*4core*
.text*6FnOnce*6Output* .text*6Gemini*7sources* .text*6Handle*11thread_info*
.text*6HostId*10dying_next* .text*6HostId*4drop* .text*6HostId*8iterator* .text*6Iterm2*4name*
.text*6Launch*10serde_json* .text*6Ledger*7connect* .text*6Loaded*4read* .text*6Logged*
.text*6Logins* .text*6Packet*4core* .text*6Packet*6option* .text*6PaneId*10dying_next*
.text*6PaneId*10serde_json* .text*6PaneId*27bulk_build_from_sorted_iter* .text*6PaneId*9Serialize*
.text*6Passed* .text*6RawVec*12clap_builder* .text*6RawVec*17opentelemetry_sdk* .text*6RawVec*4toml*
.text*6RawVec*5usage* .text*6RawVec*6agents* .text*6RawVec*7headsup* .text*6RawVec*7matchit*
.text*6Record*6decode* .text*6Result*3vec*3std* .text*6Resume*5flags* .text*6Screen*3tty*
.text*6Screen*4name* .text*6Screen*7painter* .text*6Sender*6notify*4send* .text*6Served*
.text*6Source*3ops* .text*6Status*5alloc* .text*6Switch* .text*6System* .text*6Tariff*5alloc*
.text*6Viewer*6traits* .text*6Wiring*5hosts* .text*6Wiring*7control* .text*6Zellij*4name*
.text*6Zellij*7painter* .text*6accept* .text*6agents*7sources* .text*6anyhow*4Drop*
.text*6anyhow*5Chain* .text*6anyhow*7Display* .text*6badges* .text*6bounce* .text*6budget*5nudge*
.text*6choice* .text*6commit* .text*6daemon*14find_key_index* .text*6daemon*5Clone*
.text*6daemon*5files* .text*6daemon*6Status* .text*6daemon*6accept* .text*6daemon*8catch_up*
.text*6detail* .text*6domain*12insert_entry* .text*6domain*12new_internal*
.text*6domain*16push_with_handle* .text*6domain*2eq* .text*6domain*4note* .text*6domain*4push*
.text*6domain*4show* .text*6domain*5Clone* .text*6domain*5apply* .text*6domain*5plain*
.text*6domain*9visit_str* .text*6enable* .text*6follow*5alloc* .text*6header*3get* .text*6health*
.text*6holder* .text*6in_use* .text*6is_dir* .text*6iterm2*10placements*
.text*6iterm2*11shown_color* .text*6iterm2*6layout* .text*6iterm2*7Painter*4load*
.text*6iterm2*7connect* .text*6latest* .text*6listen* .text*6marker*9Placement* .text*6normal*
.text*6option*10dying_next* .text*6option*2eq* .text*6option*6cloned*
.text*6option*6string*10serde_json*9SliceRead* .text*6paints*6traits* .text*6parent*
.text*6plugin*3set* .text*6plugin*7replace* .text*6pragma* .text*6record*9visit_str*
.text*6report*6listed* .text*6result*7headsup*4Edge* .text*6set_up* .text*6settle*
.text*6shared*10definition* .text*6shared*11update_some* .text*6shared*14set_placements*
.text*6shared*15TerminalPainter* .text*6shared*5looks* .text*6shared*8Property*
.text*6shared*8painters* .text*6signal* .text*6staged* .text*6stdout* .text*6string*12new_internal*
.text*6string*14extend_trusted*6option* .text*6string*14find_key_index*
.text*6string*16from_sorted_iter* .text*6string*16push_with_handle* .text*6string*3vec*4Edge*
.text*6string*5Cause* .text*6string*5Paint*6insert* .text*6string*6option*6insert*
.text*6string*7StrRead* .text*6string*7set_val*4Drop* .text*6string*7set_val*4Edge*
.text*6string*7set_val*6insert* .text*6syntax* .text*6titles*5nudge* .text*6to_sql* .text*6worker*
.text*7Advance*14LeafOrInternal* .text*7Archive*8platform* .text*7Binding* .text*7CONTEXT*
.text*7CString* .text*7Changes* .text*7Channel*3ops* .text*7Command*3new* .text*7Display*4core*
.text*7HashMap*5alloc*6remove* .text*7HashSet*4core* .text*7HdrName* .text*7Konsole*4name*
.text*7Konsole*7painter* .text*7Lenient*6string* .text*7Message*6follow* .text*7NodeRef*4Task*
.text*7NodeRef*9Discovery* .text*7PaneRow*4core* .text*7PathBuf*9SliceRead* .text*7Posting*
.text*7Problem*4core* .text*7Reading*4drop* .text*7Request*12Deserializer* .text*7RngSeed*
.text*7Spawner* .text*7StrRead*12ignore_value* .text*7StrRead*13parse_integer*
.text*7StrRead*14ignore_integer* .text*7StrRead*15deserialize_any*5value*
.text*7StrRead*15next_value_seed*6option* .text*7StrRead*17next_element_seed*6string*
.text*7Watches* .text*7Wezterm*4name* .text*7account*3get* .text*7account*4core*
.text*7account*4file* .text*7account*4read* .text*7args_os* .text*7billing* .text*7command*3Arg*
.text*7command*3new* .text*7condvar* .text*7context*3new* .text*7context*4path*
.text*7control*5clone* .text*7control*5serve* .text*7control*9visit_str* .text*7counter*5Error*
.text*7deliver* .text*7desired* .text*7destroy* .text*7dialect* .text*7enabled* .text*7end_map*
.text*7end_seq* .text*7exports* .text*7headsup*20encoded_len_repeated* .text*7headsup*2os*
.text*7headsup*3Cli* .text*7headsup*3bit* .text*7headsup*3has* .text*7headsup*3key*
.text*7headsup*3log* .text*7headsup*4Link* .text*7headsup*4fill* .text*7headsup*4grow*
.text*7headsup*5flush* .text*7headsup*5queue* .text*7headsup*6Layout* .text*7headsup*6expire*
.text*7headsup*7Display* .text*7headsup*7advance* .text*7headsup*7replace*
.text*7headsup*7set_val*16bulk_steal_right* .text*7headsup*7upgrade* .text*7headsup*8make_mut*
.text*7headsup*9handshake* .text*7is_file* .text*7is_ours* .text*7journal*12Deserializer*
.text*7layouts* .text*7logging*4open* .text*7missing* .text*7mkeymap* .text*7of_pane*
.text*7oneshot*4Drop* .text*7painter*5nudge* .text*7prepare* .text*7printed* .text*7process*5spawn*
.text*7refresh* .text*7restore*5nudge* .text*7runtime*4coop* .text*7session*5nudge* .text*7set_len*
.text*7set_val*12new_internal* .text*7set_val*14find_key_index* .text*7set_val*3get*
.text*7set_val*4push* .text*7set_val*5clone* .text*7showing* .text*7styling* .text*7tmpname*
.text*7tracing*4span* .text*7try_map*7convert* .text*7undoing* .text*7vars_os* .text*7watched*
.text*8ActorErr* .text*8AllowStd*3net* .text*8BTreeMap*10SuffixInfo* .text*8BTreeMap*6Figure*
.text*8BTreeMap*6Source* .text*8Encoding* .text*8Evidence* .text*8FilterFn*5event* .text*8FindIter*
.text*8Handover* .text*8IndexMap*4hash* .text*8IntoIter*12WatchRemoval* .text*8IntoIter*4Into*
.text*8IntoIter*7PaneRow* .text*8IntoIter*7PathBuf*4Drop* .text*8IntoIter*7account*
.text*8IntoIter*8DialogId* .text*8Listener* .text*8Opencode*5Agent* .text*8OsString*3ops*
.text*8Property*3vec* .text*8Readings*8platform* .text*8Receiver*4core*6notify*
.text*8Response*6option* .text*8Searcher* .text*8ServerId*10or_default*
.text*8ServerId*12Deserializer* .text*8Settings*4core* .text*8Snapshot*4read*
.text*8Snapshot*5parse* .text*8Statuses* .text*8StdError* .text*8Template*6render* .text*8Timeline*
.text*8Timeline*6expire* .text*8Timeline*7observe* .text*8Unscored* .text*8ValueSet*
.text*8WriteAll* .text*8absolute* .text*8accounts* .text*8actor_id*10actor_cell* .text*8add_days*
.text*8add_path* .text*8assemble* .text*8bindings* .text*8callsite* .text*8catch_up*4core*
.text*8defaults* .text*8encoding*5bytes*6encode* .text*8fastrand* .text*8fd_guard*
.text*8flat_map*2id* .text*8function*12WaitNotifier* .text*8get_hash*10serde_json* .text*8has_room*
.text*8has_told* .text*8home_dir* .text*8httparse* .text*8indexmap*10serde_json*5clone*
.text*8is_empty* .text*8join_set*6result* .text*8leads_to* .text*8messages*
.text*8notifier*9actor_ref* .text*8on_event* .text*8owner_of* .text*8pane_key*
.text*8platform*6socket* .text*8profiles* .text*8quota_v1* .text*8readlink*
.text*8registry*10or_default* .text*8registry*4Edge* .text*8requires* .text*8rusqlite*8try_from*
.text*8selector* .text*8settings*5parse* .text*8settings*7Default* .text*8setup_io* .text*8sync_all*
.text*8tempfile*7persist* .text*8timeline*4when* .text*8timeline*5nudge* .text*8timeline*9actor_ref*
.text*8to_value* .text*8to_value*5alloc* .text*8try_link* .text*8try_lock* .text*8try_wait*
.text*8tty_only*7painter* .text*8value_of* .text*9Arguments* .text*9Backtrace* .text*9ChildSpec*
.text*9Collector*10checkpoint* .text*9Collector*7restore* .text*9Dashboard*4core* .text*9ErrorCode*
.text*9ErrorImpl*10serde_json* .text*9ErrorImpl*3std* .text*9HostActor* .text*9JoinInner*
.text*9LinkState*6traits* .text*9ListEntry*6result* .text*9ListEntry*6string* .text*9ListedTab*
.text*9LocalHost*5start* .text*9Placement*10serde_json* .text*9Placement*15bulk_steal_left*
.text*9Placement*4core* .text*9ScopeBase* .text*9SentAlert*4core* .text*9SessionId*4drop*
.text*9SliceRead*13parse_integer* .text*9SliceRead*15next_value_seed*
.text*9SliceRead*15next_value_seed*5alloc* .text*9SliceRead*15next_value_seed*6option*
.text*9SpanStack* .text*9Subscribe* .text*9SyncWaker*10disconnect* .text*9SyncWaker*8register*
.text*9TextStyle* .text*9ValuesMut* .text*9WorkBuddy* .text*9all_homes* .text*9arg_group*
.text*9arguments* .text*9as_slices* .text*9block_api* .text*9construct*10serde_json*
.text*9construct*3std* .text*9count_raw* .text*9endpoints* .text*9find_avx2*
.text*9hashbrown*10SystemTime* .text*9hashbrown*11join_handle* .text*9hashbrown*12contains_key*
.text*9into_iter*10SavedLabel* .text*9into_iter*5array* .text*9into_iter*5pager*
.text*9into_iter*6Listed* .text*9into_iter*7Account* .text*9is_inside* .text*9is_subset*
.text*9keep_only* .text*9once_lock*7headsup* .text*9open_file* .text*9or_insert* .text*9parse_hdr*
.text*9parse_str* .text*9pop_front* .text*9read_json* .text*9read_link* .text*9read_text*
.text*9save_soon* .text*9server_of* .text*9shows_any* .text*9spawnhook* .text*9statement*7execute*
.text*9subscribe* .text*9tab_color* .text*9terminals*16push_with_handle* .text*9terminals*2eq*
.text*9terminals*4name* .text*9terminals*8complete* .text*9terminals*9size_hint* .text*9tty_owner*
.text*9unescaped* .text*9value_ref* .text*9vec_deque*7reserve* .text*9wake_join*
.text*_RINvMNt*4core3stre4findcE*7headsup .text*_RINvMNtNt*7headsup6domain4paneNt*6PaneId5localReE*
.text*_RINvMs3_Nt*10serde_json2deINt*12DeserializerNtNt*4read9SliceReadE18deserialize_numberNtNvXs16_NtNt*10serde_core2de5implsmNt*11Deserialize11deserialize16PrimitiveVisitorE*7headsup
.text*_RINvMs3_Nt*10serde_json2deINt*12DeserializerNtNt*4read9SliceReadE18deserialize_numberNtNvXs19_NtNt*10serde_core2de5implsyNt*11Deserialize11deserialize16PrimitiveVisitorE*7headsup
.text*_RINvMs3_Nt*5alloc3stre7replaceReE*7headsup .text*_RINvMs3_Nt*5alloc3stre7replacecE*7headsup
.text*_RINvMs5_Nt*8rusqlite3rowNt*3Row3getjINtNt*4core6option6OptionxEE*7headsup
.text*_RINvMs5_Nt*8rusqlite3rowNt*3Row3getjNtNt*5alloc6string6StringE*7headsup
.text*_RINvMs5_Nt*8rusqlite3rowNt*3Row3getjbE*7headsup
.text*_RINvMs5_Nt*8rusqlite3rowNt*3Row3getjxE*7headsup
.text*_RINvMsa_Nt*9hashbrown3rawNt*13RawTableInner16drop_inner_tableTNtNt*5alloc6string6String*ENtNt*5alloc6GlobalE*18opentelemetry_otlp
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6String*E27bulk_build_from_sorted_iterINtNt*3vec3VecT*EEE*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6String*E3get*E*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6String*E3geteE*7headsup
.text*_RINvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringT*EE3geteE*7headsup
.text*_RINvNt*10serde_json2de10from_traitNtNt*4read7StrReadNtNt*5alloc6string6StringE*7headsup
.text*_RINvNt*10serde_json2de10from_traitNtNt*4read7StrReadNtNt*5value5ValueE*7headsup
.text*_RINvNt*3std2io19default_read_to_endNtNt*2fs4FileE*
.text*_RINvNt*3std2io19default_read_to_endRNtNt*2fs4FileE*
.text*_RINvNt*4core3ptr13drop_in_placeAINtNt*5alloc3vec3VecNtNt*6string6StringEj2_E*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VecI*ReEEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VecTNtNt*6string6String*EEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VecTNtNt*6string6String*dxEEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc3vec3VecTReNtNt*6string6StringEEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*3std6thread9lifecycle6PacketuEE*10rayon_core
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*3std6thread9lifecycle6PacketuEE*5tokio
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync5watch6SenderbEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync5watch6SenderuEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync7oneshot6SenderuEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync7oneshot8ReceiveruEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeNtNt*10serde_json5error5ErrorE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeNtNt*10serde_json5value5ValueE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*12clap_builder7builder3arg3ArgE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*3std2io5error5ErrorE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*7headsup6daemon5serve5SetupE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*7headsup6daemon7control5SetupE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNt*7headsup6domain4pane6PaneIdE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNtNt*5tokio3net3tcp6stream9TcpStreamE*7reqwest
.text*_RINvNt*4core3ptr13drop_in_placeSINtNtNt*5tokio4sync7oneshot6SenderuEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeSNtNt*6ractor2pg13ScopeGroupKeyE*
.text*_RINvNt*4core3ptr13drop_in_placeSTNtNt*5alloc6string6String*dxEE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeSTReINtNt*5alloc3vec3VecNtNt*6string6StringEEE*7headsup
.text*_RINvNt*5alloc3str17join_generic_copyehReE*4toml
.text*_RINvNtNt*5tokio4sync7oneshot7channeluE*
.text*_RINvNtNt*5tokio4time7timeout7timeoutINtNtNt*4sync7oneshot8ReceiveruEE*7headsup
.text*_RINvNtNtNt*4core5slice4sort6stable14driftsort_mainNtNt*5alloc6string6StringNvY*NtNt*3cmp10PartialOrd2ltINtNt*3vec3Vec*EE*13clap_complete
.text*_RINvNtNtNtNt*4core5slice4sort6stable5drift4sortNtNt*5alloc6string6StringNvY*NtNt*3cmp10PartialOrd2ltE*13clap_complete
.text*_RINvNtNtNtNt*4core5slice4sort6stable5drift4sortNtNtNt*7headsup6domain4pane6PaneIdNvY*NtNt*3cmp10PartialOrd2ltE*
.text*_RINvNtNtNtNt*4core5slice4sort6stable5drift4sortRNtNtNt*7headsup6domain4pane6PaneIdNvY*NtNt*3cmp10PartialOrd2ltE*
.text*_RINvNtNtNtNt*4core5slice4sort6stable5drift4sortTNtNt*5alloc6string6String*ENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNvXs0_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMappppENtNt*4core5clone5Clone5clone13clone_subtreeNtNt*6string6StringmNtNt*5alloc6GlobalE*7headsup
.text*_RINvXNtNt*10serde_json5value3serNt*5ValueNtNt*10serde_core3ser9Serialize9serializeQINtNt*3ser10SerializerQNtNvXs_*NtNt*4core3fmt7Display3fmt15WriterFormatterEE*
.text*_RINvXs1o_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringNtNt*10serde_json5value5ValueEINtNtNtNt*4core4iter6traits7collect12FromIteratorT*EE9from_iterINtNtNt*8adapters10filter_map9FilterMapINtNtNt*5slice4iter4IterNtNtNtNt*7headsup9terminals6iterm24wire8PropertyENCNvMNt*6clientNt*7Profile10properties0EE*
.text*_RINvXs6_Nt*10serde_json2deQINt*12DeserializerNtNt*4read7StrReadENtNt*10serde_core2de12Deserializer15deserialize_mapINtNvXs3f_Nt*5implsINtNtNtNt*5alloc11collections5btree3map8BTreeMapppENt*11Deserialize11deserialize10MapVisitorNtNt*6string6StringT*EEE*7headsup
.text*_RINvXs8_Nt*10serde_json2deINt*9SeqAccessNtNt*4read9SliceReadENtNt*10serde_core2de9SeqAccess17next_element_seedINtNt*4core6marker11PhantomDatayEE*7headsup
.text*_RINvXsa_Nt*10serde_json2deINt*9MapAccessNtNt*4read9SliceReadENtNt*10serde_core2de9MapAccess15next_value_seedINtNt*4core6marker11PhantomDatamEE*7headsup
.text*_RINvXse_NtNt*10serde_core2de5implsINtNt*4core6option6OptionmENt*11Deserialize11deserializeQINtNt*10serde_json2de12DeserializerNtNt*4read9SliceReadEE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryeINtNt*4core6option6OptionmEE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryebE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryejE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryemE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryexE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryeyE*7headsup
.text*_RINvYNtNtNt*3std4hash6random11RandomStateNtNt*4core4hash11BuildHasher8hash_oneReE*4toml
.text*_RINvYNtNtNt*3std4hash6random11RandomStateNtNt*4core4hash11BuildHasher8hash_oneRjE*5tokio
.text*_RNCNCNvMs2_Nt*6ractor5actorINt*12ActorRuntimeNtNtNt*7headsup6daemon5actor11WorkerActorE5start00*
.text*_RNCNvMNtNtNt*7headsup9terminals4tmux13server_configNt*12ServerConfig4read0*
.text*_RNCNvMNtNtNt*7headsup9terminals6iterm27painterNt*7Painter11find_copies0*
.text*_RNCNvMs_NtNt*7headsup6daemon4treeNt*6Wiring8sessions0*
.text*_RNCNvMs_NtNt*7headsup6daemon7painterNt*15TerminalPainter5paint0*
.text*_RNCNvNtNt*7headsup6daemon5relay3run0* .text*_RNCNvNtNt*7headsup8platform7command6output0*
.text*_RNCNvXs5_NtNtNt*7headsup9terminals5kitty7painterNt*12KittyPainterNtNt*8terminal7Painter5paint0*
.text*_RNv*7___rustc19___rust_alloc_zeroed
.text*_RNvMNtNtNtNt*7headsup5hosts5local6recent5batchNt*5Batch12into_changes
.text*_RNvMs0_NtNt*4http6header3mapNt*9HeaderMap8try_grow*5hyper
.text*_RNvMs0_NtNtNt*3std4sync4mpmc5wakerNt*9SyncWaker6notify*
.text*_RNvMs0_NtNtNt*7headsup6daemon9telemetry9collectorNt*9Collector4find
.text*_RNvMs0_NtNtNt*7headsup9terminals4tmux7painterNt*7Painter4load
.text*_RNvMs0_NtNtNtNt*7headsup5hosts5local6recent7archiveNt*7Archive5apply
.text*_RNvMs10_NtNtNt*5alloc11collections5btree4nodeINt*16BalancingContextNtNt*6string6String*E15bulk_steal_left*7headsup
.text*_RNvMs16_Nt*3std4pathNt*4Path10__ends_with .text*_RNvMs16_Nt*3std4pathNt*4Path12__starts_with
.text*_RNvMs16_Nt*3std4pathNt*4Path13__strip_prefix
.text*_RNvMs16_Nt*3std4pathNt*4Path15__with_file_name
.text*_RNvMs1_NtNt*7headsup5hosts5entryNt*12SessionEntry6target
.text*_RNvMs1_NtNt*7headsup8settings4loadNt*6Loaded14parse_strictly
.text*_RNvMs1_NtNtNt*7headsup5usage5quota8readingsNt*8Readings8all_live
.text*_RNvMs3_Nt*5alloc7raw_vecINt*6RawVecPaE8grow_one*3std
.text*_RNvMs3_Nt*5alloc7raw_vecINt*6RawVechE8grow_one*
.text*_RNvMs3_NtNt*12clap_builder7builder7commandNt*7Command11__build_self
.text*_RNvMs3_NtNt*12clap_builder7builder7commandNt*7Command17__build_subcommand
.text*_RNvMs3_NtNt*12clap_builder7builder7commandNt*7Command21__propagate_subcommand
.text*_RNvMs3_NtNt*12clap_builder7builder7commandNt*7Command9__do_parse
.text*_RNvMsJ_NtNtNt*5alloc11collections5btree4nodeINt*6HandleINt*7NodeRefNtNt*6marker3MutNtNt*6string6StringT*ENt*4LeafENt*4EdgeE10insert_fit*7headsup
.text*_RNvMsJ_NtNtNt*5alloc11collections5btree4nodeINt*6HandleINt*7NodeRefNtNt*6marker3MutNtNt*6string6StringjNt*4LeafENt*4EdgeE10insert_fit*7headsup
.text*_RNvMsJ_NtNtNt*5alloc11collections5btree4nodeINt*6HandleINt*7NodeRefNtNt*6marker3MutNtNt*6string6StringyNt*4LeafENt*4EdgeE10insert_fit*7headsup
.text*_RNvMsM_NtNtNt*5alloc11collections5btree4nodeINt*6HandleINt*7NodeRefNtNt*6marker3MutNtNt*6string6StringmNt*8InternalENt*4EdgeE10insert_fit*7headsup
.text*_RNvMsM_NtNtNt*5alloc11collections5btree4nodeINt*6HandleINt*7NodeRefNtNt*6marker3MutmNtNt*7set_val9SetValZSTNt*8InternalENt*4EdgeE10insert_fit*7headsup
.text*_RNvMs_Nt*6notify7inotifyNt*9EventLoop7unwatch
.text*_RNvMs_Nt*6notify7inotifyNt*9EventLoop9add_watch
.text*_RNvMs_NtNt*5tokio4sync7oneshotINt*6SenderuE4send*7headsup
.text*_RNvMs_NtNt*7headsup6daemon5waitsNt*12WaitNotifier4plan
.text*_RNvMs_NtNt*7headsup6daemon7controlNt*5Setup11status_with
.text*_RNvMs_NtNtNt*7headsup5hosts5local8registryNt*15SessionRegistry6target
.text*_RNvMs_NtNtNt*7headsup5usage4scan4planNt*4Plan3new
.text*_RNvMs_NtNtNt*7headsup9terminals4tmux7painterNt*11ServerState6paints
.text*_RNvMsa_NtNtNt*4core3fmt3num3impm4__fmt
.text*_RNvMsf_NtNt*4core3str4iterINt*13SplitInternalReE9next_back*7headsup
.text*_RNvMsf_NtNtNt*4core3fmt3num3impy4__fmt
.text*_RNvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringT*EE6insert*7headsup
.text*_RNvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringmE6insert*7headsup
.text*_RNvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapTNtNt*6string6String*ENtNt*7set_val9SetValZSTE6insert*7headsup
.text*_RNvMsn_Nt*5alloc4syncINt*3ArcINtNtNt*5tokio4sync7oneshot5InneruEE9drop_slow*
.text*_RNvMsn_Nt*5alloc4syncINt*3ArceE9drop_slow*8rusqlite .text*_RNvMsr_Nt*3std4pathNt*7Path*_push
.text*_RNvMsv_NtNtNt*5alloc11collections5btree4nodeINt*7NodeRefNtNt*6marker3MutNtNt*6string6String*Nt*8InternalE4push*7headsup
.text*_RNvMsv_NtNtNt*5alloc11collections5btree4nodeINt*7NodeRefNtNt*6marker3MutReNtNt*6string6StringNt*8InternalE4push*7headsup
.text*_RNvMsz_NtNtNt*5alloc11collections5btree3mapINt*8IntoIterNtNt*6string6StringmE10dying_next*7headsup
.text*_RNvNt*3std3env4__var .text*_RNvNt*7tracing15___macro_support12___is_enabled
.text*_RNvNtNt*7headsup6agents9histories10sources_of .text*_RNvNtNt*7headsup6daemon7logging5start
.text*_RNvNtNt*7headsup9terminals4plan14set_placements
.text*_RNvNtNt*7headsup9terminals7confirm7confirm
.text*_RNvNtNtNt*7headsup9terminals4tmux10placements5parse
.text*_RNvXNtNt*5alloc3vec21spec_from_iter_nestedINt*3VecReEINt*18SpecFromIterNested*INtNtNt*4core3str4iter5SplitcEE9from_iter*3url
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6String*ENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringI*Re*EENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringjENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapNtNt*6string6StringmENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapxTNtNt*6string6StringbbEENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXs*Nt*5alloc6stringxNt*8ToString9to_string*7headsup
.text*_RNvXs0_NtNtNt*4core4iter8adapters3mapINt*3MapINtNt*5chain5ChainINtNtNt*5alloc3vec9into_iter8IntoIterNtNtNtNt*7headsup5usage4scan6source6SourceE*ENCNvNtNt*6agents9histories10sources_of0ENtNtNt*6traits8iterator8Iterator4next*
.text*_RNvXs1_Nt*10serde_json3serQINt*10SerializerQNtNvXs_Nt*5valueNt*5ValueNtNt*4core3fmt7Display3fmt15WriterFormatterENtNt*10serde_core3ser10Serializer13serialize_str*
.text*_RNvXs1g_Nt*4core3fmtRDNt*5DebugEL_*3fmt*12tracing_core
.text*_RNvXs1g_Nt*4core3fmtReNt*5Debug3fmt*14rustc_demangle
.text*_RNvXs1i_Nt*4core3fmtRReNt*7Display3fmt*10serde_core
.text*_RNvXs1i_Nt*4core3fmtReNt*7Display3fmt*14rustc_demangle
.text*_RNvXs1i_Nt*4core3fmtRmNt*7Display3fmt*15icu_collections
.text*_RNvXs3_NtNt*5tokio4sync7oneshotINt*8ReceiveruENtNtNt*4core6future6future6Future4poll*
.text*_RNvXs4_NtNt*3std4sync4mpmcINt*6SenderINtNt*4core6result6ResultuNtNt*6notify5error5ErrorEENtNtNt*3ops4drop4Drop4drop*
.text*_RNvXs4_NtNt*3std4sync4mpmcINt*6SenderuENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXs5_NtNtNt*7headsup9terminals5kitty7painterNt*12KittyPainterNtNt*8terminal7Painter5paint
.text*_RNvXs9_NtNtNt*4core3fmt3num3implNt*7Display3fmt
.text*_RNvXs9_NtNtNt*4core4iter8adapters7flattenINt*7FlattenI*INtNt*6result8IntoIterNtNt*3std2fs7ReadDirEEENtNtNt*6traits8iterator8Iterator4next*7headsup
.text*_RNvXsD_Nt*5alloc3vecINt*3VechEINtNt*4core7convert4FromReE4from
.text*_RNvXsX_NtNt*4core3fmt3numyNt*5Debug3fmt*
.text*_RNvXsX_NtNt*4core3str4iterINt*5SplitcENtNtNtNt*4iter6traits8iterator8Iterator4next*3url
.text*_RNvXs_Nt*10serde_json5valueNt*5ValueNtNt*4core3fmt7Display3fmt
.text*_RNvXs_NtNt*5tokio4time7timeoutINt*7TimeoutINtNtNt*4sync7oneshot8ReceiveruEENtNtNt*4core6future6future6Future4poll*7headsup
.text*_RNvXsa_Nt*5alloc3vecINt*3VecNtNt*6string6StringENtNt*4core5clone5Clone5clone*6webpki
.text*_RNvXsb_Nt*8rusqlite6paramsTxxENt*6Params9___bind_in*7headsup
.text*_RNvXse_NtNt*4core3fmt3numhNt*8LowerHex3fmt
.text*_RNvXse_NtNt*5alloc3vec9into_iterINt*8IntoIterNtNt*6string6StringENtNtNt*4core3ops4drop4Drop4drop*13clap_complete
.text*_RNvXse_NtNt*5alloc3vec9into_iterINt*8IntoIterTNtNt*6string6String*EENtNtNt*4core3ops4drop4Drop4drop*13clap_complete
.text*_RNvXse_NtNtNt*4core3fmt3num3impxNt*7Display3fmt .text*_RNvXsh_Nt*4core3fmteNt*5Debug3fmt
.text*_RNvXsi_NtNt*3std4sync4mpmcINt*8ReceiveruENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXsk_NtNtNt*5alloc11collections5btree3mapINt*4IterNtNt*6string6String*ENtNtNtNt*4core4iter6traits8iterator8Iterator4next*7headsup
.text*_RNvXsk_NtNtNt*5alloc11collections5btree3mapINt*4IterNtNt*6string6StringT*EENtNtNtNt*4core4iter6traits8iterator8Iterator4next*7headsup
.text*_RNvXst_NtNt*4core3str7patternReNt*7Pattern15is_contained_in .text.addOp4IntSlow
.text.agginfoFree .text.allocateBtreePage .text.allocateCursor .text.allocateTempSpace
.text.alterRtrimFragment .text.analyzeAggFuncArgs .text.analyzeAggregate .text.appendOnePathElement
.text.applyAffinity .text.autoIncBegin .text.btreeBeginTrans .text.btreeComputeFreeSpace
.text.btreeEndTransaction .text.btreeEnterAll .text.btreeGetPage .text.btreeGetUnusedPage
.text.btreeInitPage .text.btreeInvokeBusyHandler .text.btreeLast .text.btreeNext.*
.text.btreeOverwriteCell .text.btreeOverwriteContent .text.btreeParseCellPtr
.text.btreeReleaseAllCursorPages.* .text.callFinaliser .text.cellSizePtrTableLeaf
.text.checkTreePage .text.checkTypeFunc .text.clearDatabasePage .text.clearSelect
.text.closePendingFds .text.codeAllEqualityTerms .text.codeApplyAffinity.* .text.codeCompare.*
.text.codeDistinct .text.codeEqualityTerm .text.codeExprOrVector .text.codeInteger
.text.columnDefaultUncommonCase .text.columnIsGoodIndexCandidate.* .text.columnTypeImpl
.text.computeIndexAffStr .text.computeLimitRegisters .text.constInsert .text.countFinalize
.text.createAggContext .text.createCollation .text.dbMallocRawFinish .text.dbReallocFinish
.text.deleteTable .text.destroyRootPage .text.disableTerm .text.dropCell.* .text.dupedExprSize
.text.enlargeAndAppend .text.exprAnalyze .text.exprCodeVector .text.exprComputeOperands
.text.exprDup .text.exprDup.* .text.exprINAffinity.* .text.exprIdxCover .text.exprListDeleteNN
.text.exprNodeCanReturnSubtype .text.exprNodeIsConstant .text.exprNodeIsDeterministic
.text.exprRefToSrcList .text.fillInUnixFile .text.finalizeAggFunctions .text.findConstInWhere
.text.findElementWithHash .text.findElementWithHash.* .text.findOrCreateAggInfoColumn
.text.findReusableFd .text.fixSelectCb .text.freeP4 .text.freeP4FuncCtx .text.freePage2
.text.freeSpace .text.fts3Rehash .text.fts3StrCompare .text.fts3StrHash .text.fts5CreateAux
.text.fts5CreateTokenizer .text.fts5CreateTokenizer_v2 .text.fts5ModuleDestroy .text.getAndInitPage
.text.getCellInfo .text.getPageError .text.getPageNormal .text.getSafetyLevel .text.growOp3
.text.hashDestroy .text.heightOfSelect .text.integrityCheckResultRow .text.isAlterableTable
.text.isDate .text.isDupColumn .text.keywordCode.* .text.lengthFunc .text.likeFunc
.text.memjrnlClose .text.memjrnlWrite .text.moveToRoot .text.newDatabase .text.nocaseCollatingFunc
.text.nolockClose .text.openDatabase .text.pageFindSlot .text.pagerOpenSavepoint .text.pagerOpenWal
.text.pagerUnlockAndRollback .text.pagerWalFrames .text.pager_end_transaction .text.pager_unlock
.text.pager_write .text.pager_write_pagelist .text.patternCompare .text.pcache1Alloc
.text.pcache1Cachesize .text.pcache1Create .text.pcache1Destroy .text.pcache1EnforceMaxPage
.text.pcache1Fetch .text.pcache1FetchStage2 .text.pcache1Free .text.pcache1Init
.text.pcache1ResizeHash .text.pcache1Truncate .text.pcache1TruncateUnsafe .text.pcache1Unpin
.text.pcacheFetchFinishWithInit .text.pcacheManageDirtyList .text.pcacheSortDirtyList
.text.posixIoFinderImpl .text.posixOpen .text.printfFunc .text.propagateConstantExprRewrite
.text.pthreadMutexAlloc .text.pthreadMutexEnter .text.pthreadMutexFree .text.pthreadMutexInit
.text.pthreadMutexLeave .text.readDbPage .text.releaseAllSavepoints .text.releaseMemArray.*
.text.removeElement .text.renameEditSql .text.renameParseCleanup .text.renameParseSql
.text.renameReloadSchema.* .text.renameTableFunc .text.renameTableTest .text.renameUnmapExprCb
.text.resetAccumulator .text.resizeIndexObject .text.resizeResolveLabel .text.resolveExprStep
.text.resolveOrderGroupBy .text.resolveP2Values .text.resolveSelectStep .text.returnSingleInt
.text.robust_open .text.round .text.saveCursorsOnList .text.selectAddSubqueryTypeInfo
.text.selectExpander .text.selectInnerLoop .text.setAllPagerFlags.* .text.setDateTimeToCurrent
.text.setPragmaResultColumnNames .text.setResultStrOrError .text.setupLookaside
.text.sqlite3AddColumn .text.sqlite3AddDefaultValue .text.sqlite3AddPrimaryKey
.text.sqlite3AlterFinishAddColumn .text.sqlite3AlterRenameTable .text.sqlite3AnalysisLoad
.text.sqlite3BinaryCompare .text.sqlite3BitvecDestroy .text.sqlite3BitvecSet
.text.sqlite3BtreeClearTable .text.sqlite3BtreeClose.* .text.sqlite3BtreeCommitPhaseOne.*
.text.sqlite3BtreeCommitPhaseTwo .text.sqlite3BtreeCreateTable .text.sqlite3BtreeCursor
.text.sqlite3BtreeDelete .text.sqlite3BtreeFirst .text.sqlite3BtreeIndexMoveto
.text.sqlite3BtreeInsert .text.sqlite3BtreeIntegrityCheck .text.sqlite3BtreeNext.*
.text.sqlite3BtreeOpen .text.sqlite3BtreeRollback.* .text.sqlite3BtreeSavepoint.*
.text.sqlite3BtreeSetCacheSize.* .text.sqlite3BtreeSetPageSize .text.sqlite3BtreeSetVersion
.text.sqlite3BtreeTableMoveto .text.sqlite3BtreeUpdateMeta .text.sqlite3CheckObjectName
.text.sqlite3Close .text.sqlite3CodeSubselect .text.sqlite3CodeVerifySchema
.text.sqlite3CollapseDatabaseArray .text.sqlite3ColumnIndex .text.sqlite3CompleteInsertion
.text.sqlite3CreateFunc .text.sqlite3CreateIndex .text.sqlite3DbFreeNN .text.sqlite3DbIsNamed
.text.sqlite3DbMallocRawNN .text.sqlite3DbMallocZero .text.sqlite3DbRealloc .text.sqlite3DbStrDup
.text.sqlite3DbstatRegister .text.sqlite3DeleteColumnNames .text.sqlite3DeleteFrom.*
.text.sqlite3DropTable .text.sqlite3EndTable .text.sqlite3ExprAffinity .text.sqlite3ExprAlloc.*
.text.sqlite3ExprAnd .text.sqlite3ExprCanBeNull .text.sqlite3ExprCheckIN .text.sqlite3ExprCode.*
.text.sqlite3ExprCodeExprList.* .text.sqlite3ExprCodeGetColumnOfTable .text.sqlite3ExprCodeIN
.text.sqlite3ExprCodeRunJustOnce .text.sqlite3ExprCodeTarget .text.sqlite3ExprCodeTemp
.text.sqlite3ExprCollSeq .text.sqlite3ExprCompare .text.sqlite3ExprCompare.*
.text.sqlite3ExprCompareCollSeq .text.sqlite3ExprDelete .text.sqlite3ExprDeleteNN
.text.sqlite3ExprForVectorField .text.sqlite3ExprFunction .text.sqlite3ExprIfFalse
.text.sqlite3ExprIfTrue .text.sqlite3ExprInt32 .text.sqlite3ExprIsInteger
.text.sqlite3ExprListAppend .text.sqlite3ExprListAppendGrow .text.sqlite3ExprListAppendNew
.text.sqlite3ExprListCompare .text.sqlite3ExprListDup .text.sqlite3ExprListDup.*
.text.sqlite3ExprListSetName.* .text.sqlite3ExprNeedsNoAffinityChange
.text.sqlite3ExprSetHeightAndFlags.* .text.sqlite3ExprSimplifiedAndOr .text.sqlite3ExprWalkNoop
.text.sqlite3FindCollSeq.* .text.sqlite3FindFunction .text.sqlite3FindInIndex.*
.text.sqlite3FindTable .text.sqlite3FinishCoding .text.sqlite3FkCheck .text.sqlite3FreeIndex
.text.sqlite3Fts3HashInsert .text.sqlite3Fts3Init .text.sqlite3Fts5Init
.text.sqlite3GenerateColumnNames .text.sqlite3GenerateConstraintChecks .text.sqlite3GenerateIndexKey
.text.sqlite3GenerateRowDelete .text.sqlite3GenerateRowIndexDelete.* .text.sqlite3GetCollSeq
.text.sqlite3GetInt32 .text.sqlite3GetTempRange .text.sqlite3GetToken .text.sqlite3GetVarint32
.text.sqlite3GetVdbe.* .text.sqlite3HashInsert .text.sqlite3IdListAppend .text.sqlite3IdListDelete.*
.text.sqlite3Init .text.sqlite3InitCallback .text.sqlite3InitOne .text.sqlite3Initialize
.text.sqlite3Insert .text.sqlite3InsertBuiltinFuncs.* .text.sqlite3IsReadOnly .text.sqlite3IsRowid
.text.sqlite3IsShadowTableOf .text.sqlite3KeyInfoFromExprList .text.sqlite3KeyInfoOfIndex
.text.sqlite3LeaveMutexAndCloseZombie.* .text.sqlite3LocateCollSeq .text.sqlite3LocateTable
.text.sqlite3LocateTableItem .text.sqlite3LockAndPrepare .text.sqlite3MPrintf .text.sqlite3Malloc
.text.sqlite3MemCompare .text.sqlite3MemFree .text.sqlite3MemInit .text.sqlite3MemMalloc
.text.sqlite3MemRealloc .text.sqlite3MemRoundup .text.sqlite3MemSize .text.sqlite3MutexInit
.text.sqlite3NameFromToken .text.sqlite3NestedParse .text.sqlite3OpenTable
.text.sqlite3OpenTableAndIndices .text.sqlite3OpenTempDatabase .text.sqlite3PExpr
.text.sqlite3PExprIs .text.sqlite3PagerClose.* .text.sqlite3PagerCommitPhaseOne.*
.text.sqlite3PagerOpenWal .text.sqlite3PagerRollback .text.sqlite3PagerSetJournalMode
.text.sqlite3PagerSetPagesize .text.sqlite3PagerSharedLock .text.sqlite3ParseObjectReset
.text.sqlite3ParseUri.* .text.sqlite3ParserAddCleanup .text.sqlite3PcacheMakeClean
.text.sqlite3PcacheRelease .text.sqlite3PcacheSetPageSize .text.sqlite3PcacheTruncate
.text.sqlite3Pragma .text.sqlite3Prepare .text.sqlite3ReadSchema .text.sqlite3Realloc
.text.sqlite3ReleaseTempRange.* .text.sqlite3RenameTokenMap.* .text.sqlite3ResolveExprListNames
.text.sqlite3ResolveExprNames .text.sqlite3ResolveOrderGroupBy .text.sqlite3ResolveSelfReference
.text.sqlite3RollbackAll .text.sqlite3RowidConstraint .text.sqlite3RtreeInit .text.sqlite3RunParser
.text.sqlite3SchemaClear .text.sqlite3SchemaGet .text.sqlite3Select .text.sqlite3SelectNew
.text.sqlite3SelectPopWith .text.sqlite3SelectPrep .text.sqlite3SelectWalkFail
.text.sqlite3SelectWalkNoop .text.sqlite3SetTextEncoding .text.sqlite3ShadowTableName
.text.sqlite3SrcListAppend .text.sqlite3SrcListAppendFromTerm .text.sqlite3SrcListAssignCursors
.text.sqlite3SrcListDelete .text.sqlite3SrcListIndexedBy .text.sqlite3SrcListLookup
.text.sqlite3StartTable .text.sqlite3TableAffinity .text.sqlite3TableLock .text.sqlite3TestExtInit
.text.sqlite3TriggerColmask .text.sqlite3TriggerList .text.sqlite3TwoPartName
.text.sqlite3UniqueConstraint .text.sqlite3Update.* .text.sqlite3VMPrintf .text.sqlite3ValueFromExpr
.text.sqlite3VdbeAddFunctionCall.* .text.sqlite3VdbeAddOp3 .text.sqlite3VdbeAddOp3.*
.text.sqlite3VdbeAddOp4Int .text.sqlite3VdbeAddOpList.* .text.sqlite3VdbeAddParseSchemaOp
.text.sqlite3VdbeChangeP4 .text.sqlite3VdbeChangeToNoop.* .text.sqlite3VdbeCloseStatement
.text.sqlite3VdbeDelete .text.sqlite3VdbeExec .text.sqlite3VdbeExplain .text.sqlite3VdbeFreeCursorNN
.text.sqlite3VdbeHalt .text.sqlite3VdbeIntValue .text.sqlite3VdbeLoadString
.text.sqlite3VdbeMakeReady .text.sqlite3VdbeMemGrow .text.sqlite3VdbeMemMakeWriteable
.text.sqlite3VdbeMemSetStr .text.sqlite3VdbeMemSetText .text.sqlite3VdbeMemStringify
.text.sqlite3VdbeOtherWriter .text.sqlite3VdbeResolveLabel .text.sqlite3VdbeSetNumCols
.text.sqlite3VdbeSorterReset .text.sqlite3VtabCreateModule .text.sqlite3VtabOverloadFunction
.text.sqlite3VtabSavepoint .text.sqlite3WalCheckpoint .text.sqlite3WalClose
.text.sqlite3WalDefaultHook .text.sqlite3WalkExprNN .text.sqlite3WalkSelect
.text.sqlite3WalkWinDefnDummyCallback .text.sqlite3WhereAddLimit .text.sqlite3WhereBegin
.text.sqlite3WhereClauseClear .text.sqlite3WhereCodeOneLoopStart .text.sqlite3WhereEnd
.text.sqlite3WhereExprUsageFull .text.sqlite3WhereSplit .text.sqlite3_aggregate_context
.text.sqlite3_bind_blob64 .text.sqlite3_bind_int64 .text.sqlite3_bind_parameter_count
.text.sqlite3_busy_handler .text.sqlite3_busy_timeout .text.sqlite3_changes64
.text.sqlite3_clear_bindings .text.sqlite3_close .text.sqlite3_column_bytes
.text.sqlite3_column_count .text.sqlite3_column_int64 .text.sqlite3_column_name
.text.sqlite3_column_text .text.sqlite3_column_type .text.sqlite3_config
.text.sqlite3_context_db_handle .text.sqlite3_create_function .text.sqlite3_create_function_v2
.text.sqlite3_create_module .text.sqlite3_create_module_v2 .text.sqlite3_errcode .text.sqlite3_exec
.text.sqlite3_file_control .text.sqlite3_finalize .text.sqlite3_free .text.sqlite3_free_filename
.text.sqlite3_get_autocommit .text.sqlite3_initialize .text.sqlite3_keyword_check
.text.sqlite3_libversion_number .text.sqlite3_malloc .text.sqlite3_malloc64 .text.sqlite3_mprintf
.text.sqlite3_mutex_alloc .text.sqlite3_mutex_enter .text.sqlite3_mutex_free
.text.sqlite3_mutex_leave .text.sqlite3_open_v2 .text.sqlite3_os_init
.text.sqlite3_overload_function .text.sqlite3_prepare_v2 .text.sqlite3_prepare_v3
.text.sqlite3_randomness .text.sqlite3_realloc64 .text.sqlite3_reset .text.sqlite3_result_double
.text.sqlite3_result_int .text.sqlite3_result_int64 .text.sqlite3_result_str
.text.sqlite3_result_text .text.sqlite3_result_text64 .text.sqlite3_set_clientdata
.text.sqlite3_snprintf .text.sqlite3_step .text.sqlite3_str_append .text.sqlite3_str_appendall
.text.sqlite3_str_appendf .text.sqlite3_str_reset .text.sqlite3_str_value .text.sqlite3_str_vappendf
.text.sqlite3_stricmp .text.sqlite3_strnicmp .text.sqlite3_threadsafe .text.sqlite3_uri_boolean
.text.sqlite3_uri_parameter .text.sqlite3_user_data .text.sqlite3_value_bytes
.text.sqlite3_value_int .text.sqlite3_value_int64 .text.sqlite3_value_text .text.sqlite3_value_type
.text.sqlite3_vfs_find .text.sqlite3_vfs_register .text.sqlite3_vmprintf
.text.sqlite3_wal_autocheckpoint .text.sqlite3_wal_hook .text.sqliteDefaultBusyCallback
.text.strAccumFinishRealloc .text.subjournalPageIfRequired .text.substrFunc .text.sumFinalize
.text.termCanDriveIndex .text.tokenExpr .text.totalFinalize .text.unixAccess .text.unixClose
.text.unixCurrentTimeInt64 .text.unixDelete .text.unixDeviceCharacteristics .text.unixFileControl
.text.unixFileLock.* .text.unixFileSize .text.unixFullPathname .text.unixGetpagesize .text.unixLock
.text.unixLockSharedMemory .text.unixOpen .text.unixRandomness .text.unixRead .text.unixShmBarrier
.text.unixShmLock .text.unixShmMap .text.unixShmPurge .text.unixShmUnmap .text.unixSleep
.text.unixTruncate .text.unixUnlock .text.unixWrite .text.unixepochFunc .text.updateAccumulator
.text.updateRangeAffinityStr .text.valueFromExpr.* .text.valueNew .text.valueToText
.text.vdbeChangeP4Full .text.vdbeMemClear .text.vdbeMergeEngineFree .text.vdbeUnbind.*
.text.verifyDbFile .text.walCheckpoint .text.walChecksumBytes .text.walFindFrame.*
.text.walIndexAppend .text.walIndexPageRealloc .text.walIndexReadHdr .text.walIndexTryHdr
.text.walIndexWriteHdr .text.walMerge .text.walTryBeginRead .text.walWriteOneFrame.*
.text.walWriteToLog .text.whereClauseInsert .text.whereInfoFree .text.whereInterstageHeuristic
.text.whereLoopAddAll .text.whereLoopAddBtree .text.whereLoopAddBtreeIndex
.text.whereLoopCheaperProperSubset .text.whereLoopFindLesser .text.whereLoopInsert
.text.whereLoopOutputAdjust .text.wherePathSatisfiesOrderBy .text.wherePathSolver.*
.text.whereScanInit .text.whereScanNext .text.writeJournalHdr.* .text.xferOptimization
.text.yy_reduce.* .text.zeroPage
)
/* A daemon with settings, history, dialogs and a status line */
*(
.text*10FileFormat* .text*10LineFinder* .text*10StatusFile* .text*10TRANSCRIPT* .text*10after_only*
.text*10bare_model* .text*10decode_key* .text*10grow_exact* .text*10has_marker* .text*10make_error*
.text*10memchr_raw*6detect* .text*10nanosecond* .text*10normal_key* .text*10or_problem*
.text*10read_lines* .text*10serde_core*8DialogId* .text*10serde_json*5Loose*
.text*10serde_json*6prices* .text*10set_minute* .text*10set_second* .text*10transcript*
.text*11BoolVisitor* .text*11EncodeUtf16* .text*11EventTarget* .text*11InboxHandle*5items*
.text*11InboxHandle*6answer* .text*11OpenOptions* .text*11RawIntoIter* .text*11SessionView*4drop*
.text*11TOOL_RESULT* .text*11add_request* .text*11enter_child* .text*11get_raw_str*
.text*11insert_tail*10SystemTime* .text*11insert_tail*12folder_watch*
.text*11insert_tail*13DisplayTarget*3cmp* .text*11insert_tail*14run_due_checks*
.text*11insert_tail*5quota* .text*11memchr2_raw* .text*11memchr3_raw* .text*11move_cursor*
.text*11next_or_eof* .text*11set_tracker* .text*11toml_parser*14parse_document*
.text*11toml_parser*9on_scalar* .text*11transaction* .text*11tungstenite*1t* .text*11xxhash_rust*
.text*12Deserializer*5error* .text*12ErrorContext* .text*12descend_path* .text*12fix_position*
.text*12from_ymd_opt* .text*12ignore_value* .text*12memrchr2_raw* .text*12opt_dot_keys*
.text*12quota_alerts* .text*12slice_ranges* .text*12sort8_stable*10PartialOrd*
.text*13DisplayTarget*3vec*6string* .text*13EventKindMask* .text*13EventReceiver*
.text*13NaiveDateTime* .text*13OccupiedEntry*7set_val* .text*13ReadDirBuffer* .text*13SpecExtendStr*
.text*13SplitInternal* .text*13StringBuilder* .text*13clone_subtree*5usage* .text*13close_settled*
.text*13decode_scalar* .text*13decode_symbol* .text*13drop_in_place*5alloc*6config*
.text*13drop_in_place*6config*5value* .text*13folders_below* .text*13insert_unique*
.text*13iterations_of* .text*13parse_str_raw* .text*13path_metadata* .text*13refuse_agents*
.text*13replace_ascii* .text*13serde_spanned* .text*13split_item_id* .text*13to_naive_date*
.text*14PendingRequest* .text*14RecursionGuard* .text*14SessionContext* .text*14TableMapAccess*3new*
.text*14WireCacheSplit*7StrRead* .text*14driftsort_main*9Placement*
.text*14extend_trusted*8IntoIter* .text*14ignore_integer* .text*14inject_or_push*
.text*14normalize_keys* .text*14parse_from_str* .text*14parse_internal* .text*15DateTimeVisitor*
.text*15EventAttributes* .text*15SessionActivity*4load* .text*15deserialize_str*
.text*15filter_try_fold*6answer* .text*15from_toml_table* .text*15from_toml_value*
.text*15replace_quickly* .text*15selected_origin* .text*15split_at_vendor* .text*15timezone_offset*
.text*16CompactFormatter*6totals* .text*16device_and_inode* .text*16own_and_declined*
.text*17on_expression_key* .text*18ValidateWhitespace* .text*18add_terminal_facts*
.text*18add_watch_by_event* .text*18searcher_kind_avx2* .text*18ws_comment_newline*
.text*19queue_watch_removal* .text*19validate_utf8_basic* .text*20EventAttributesInner*
.text*20wake_specific_thread* .text*21parse_rfc3339_relaxed* .text*22fallible_with_capacity*
.text*25on_expression_key_val_sep* .text*29to_naive_datetime_with_offset* .text*3Dir*
.text*3get*4core* .text*3lex* .text*3map*12WindowAlerts* .text*3map*8follower*
.text*3ptr*12SessionEntry* .text*3ptr*12notify_types* .text*3ptr*3Cow* .text*3ptr*5Found*
.text*3ptr*5Frame* .text*3ptr*5calls* .text*3ptr*6Answer* .text*3ptr*6Output* .text*3ptr*6Parsed*
.text*3ptr*6prices* .text*3ptr*8Activity* .text*3ptr*8Standing* .text*3ser*8Question*
.text*3std*13SpecAdvanceBy* .text*3vec*6string*5Clone*
.text*48memcpy_unaligned_nonoverlapping_inline_opt_lt_64* .text*4Mark* .text*4Tool* .text*4avx2*
.text*4core*11RunningTool* .text*4core*11description* .text*4core*12RunningAgent*
.text*4core*14TableMapAccess* .text*4core*6Amount* .text*4core*6winnow* .text*4core*7address*
.text*4core*7history* .text*4core*8Question* .text*4core*9MapAccess* .text*4last* .text*4over*
.text*4rank* .text*4toml*10serde_json* .text*4toml*12finish_table* .text*4toml*9on_scalar*
.text*4walk*8IntoIter* .text*5Count*10serde_core* .text*5Inner*3vec* .text*5Inner*6domain*
.text*5Loose*4text* .text*5Loose*4time* .text*5Loose*7StrRead* .text*5Piece* .text*5Probe*
.text*5Scope* .text*5Spent*4core* .text*5Spent*6insert* .text*5USAGE* .text*5alloc*6CallId*
.text*5alloc*6Finder* .text*5alloc*7backend* .text*5alloc*8Metadata* .text*5alloc*8foldhash*
.text*5boxed*6prices* .text*5calls*6Parser* .text*5calls*7StrRead* .text*5calls*8WireLine*
.text*5drift*9Placement*3vec* .text*5entry*5Spent* .text*5entry*6Totals* .text*5fixed*
.text*5hosts*7address* .text*5hours* .text*5ident* .text*5inbox*4when* .text*5lexer*
.text*5quota*8try_from* .text*5rates* .text*5times* .text*5usage*10dying_next*
.text*5usage*12insert_entry* .text*5usage*4push* .text*5usage*6Origin* .text*5value*3new*
.text*5value*8IndexMap* .text*6Answer*5alloc* .text*6Answer*5items* .text*6Answer*9SliceRead*
.text*6Bucket*6string* .text*6Claude*8describe* .text*6Handle*11OpenRequest*
.text*6Listed*18SpecFromIterNested* .text*6MapKey* .text*6Pricer*3new* .text*6Prices*
.text*6RawVec*7walkdir* .text*6ReadU8* .text*6Stamps* .text*6Tariff* .text*6Topics*
.text*6Totals*3add* .text*6Waiter* .text*6Writer*6insert* .text*6agents*14SlicePartialEq*
.text*6assign* .text*6claude*12read_history* .text*6claude*9visit_str* .text*6config*10Expression*
.text*6cursor*7advance* .text*6domain*3fit* .text*6on_key* .text*6pid_of* .text*6prices*4Edge*
.text*6prices*4core* .text*6prices*6insert* .text*6report*8describe* .text*6string*3get*
.text*6string*4push* .text*6string*7Reading* .text*6string*9drop_slow* .text*7Earlier*11Deserialize*
.text*7Entries* .text*7FlatMap*15filter_try_fold* .text*7Lenient*6chrono*
.text*7NodeRef*12WindowAlerts* .text*7NodeRef*8follower* .text*7Options*
.text*7Session*10Serializer*5alloc* .text*7StrRead*15next_value_seed*4core*
.text*7StrRead*17deserialize_bytes* .text*7StrRead*5calls* .text*7address*2of* .text*7anstyle*4core*
.text*7control*6answer* .text*7control*8protocol* .text*7get_ref* .text*7has_any*
.text*7headsup*2id* .text*7headsup*2is* .text*7headsup*4span* .text*7headsup*7Content*
.text*7history*5parse* .text*7history*6finish* .text*7item_id* .text*7keys_of* .text*7lasting*
.text*7of_path* .text*7oneshot*7channel* .text*7session*4when* .text*7set_day*
.text*7set_val*6remove* .text*7to_blob* .text*7walkdir*4push* .text*7walkdir*5linux*
.text*7walkdir*7current* .text*7watches*4core* .text*8Activity*4core* .text*8Ancestor*
.text*8BTreeMap*6Totals* .text*8Delivery* .text*8IndexMap*6config* .text*8ItemKind* .text*8LowerHex*
.text*8Recorder* .text*8Settings* .text*8TempPath* .text*8and_then* .text*8find_map*5tokio*
.text*8forecast* .text*8function*11update_some* .text*8get_hash*6config* .text*8has_plan*
.text*8protocol*6events* .text*8rusqlite*6Params* .text*8set_hour* .text*8set_year*
.text*8settings*2eq* .text*8settings*3Tab* .text*8settings*5merge* .text*8spending*
.text*8strftime*4iter* .text*9Ancestors*4core* .text*9Breakdown*3add* .text*9LastReply*
.text*9Mailboxes* .text*9MapAccess*3new* .text*9NaiveDate*3str* .text*9ScopeData*
.text*9SliceRead*13parse_decimal* .text*9SliceRead*18deserialize_number*10serde_core*
.text*9SliceRead*8Question* .text*9TIMESTAMP* .text*9ValueKind* .text*9alloc_vec* .text*9close_key*
.text*9decode_as* .text*9file_stem* .text*9file_type* .text*9from_path* .text*9hashbrown*5Price*
.text*9make_room* .text*9next_root* .text*9open_root* .text*9origin_id* .text*9peer_cred*
.text*9same_file* .text*9set_month* .text*9set_value* .text*9summarize* .text*9tail_hash*
.text*9tariff_id* .text*9to_string*7headsup*
.text*_RINvMs3_Nt*10serde_json2deINt*12DeserializerNtNt*4read7StrReadE18deserialize_numberNtNvXs16_NtNt*10serde_core2de5implsmNt*11Deserialize11deserialize16PrimitiveVisitorE*7headsup
.text*_RINvMs3_Nt*10serde_json2deINt*12DeserializerNtNt*4read7StrReadE18deserialize_numberNtNvXs1e_NtNt*10serde_core2de5implsdNt*11Deserialize11deserialize16PrimitiveVisitorE*7headsup
.text*_RINvMs3_Nt*5alloc3stre7replaceAcj2_E*7headsup
.text*_RINvMs6_Nt*9hashbrown3rawINt*8RawTableTTyyEuEE14reserve_rehashNCINvNt*3map11make_hasher*uNtNtNt*3std4hash6random11RandomStateE0E*19rustls_native_certs
.text*_RINvMs6_Nt*9hashbrown3rawINt*8RawTableTxAhj8_EE14reserve_rehashNCINvNt*3map11make_hasherx*NtNt*8foldhash4fast11RandomStateE0E*7headsup
.text*_RINvMs_NtNtNt*5alloc11collections5btree6removeINtNt*4node6HandleINt*7NodeRefNtNt*6marker3MutNtNt*6string6StringNtNt*7set_val9SetValZSTNt*4LeafENt*2KVE14remove_leaf_kvNCNvMs7_NtNt*3map5entryINt*13OccupiedEntry*E9remove_kv0NtNt*5alloc6GlobalE*7headsup
.text*_RINvMs_NtNtNt*5alloc11collections5btree6removeINtNt*4node6HandleINt*7NodeRefNtNt*6marker3MutNtNt*6string6StringNtNtNt*7headsup9terminals5paint5PaintNt*4LeafENt*2KVE14remove_leaf_kvNCNvMs7_NtNt*3map5entryINt*13OccupiedEntry*E9remove_kv0NtNt*5alloc6GlobalE*
.text*_RINvNt*4core3ptr13drop_in_placeINtNt*5alloc5boxed3BoxDNtNt*5error5ErrorEL_EE*9quick_xml
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync7oneshot8ReceiverbEE*7headsup
.text*_RINvNtNtNt*4core5slice4sort8unstable7ipnsortTbmENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNt*4core5slice4sort8unstable7ipnsortTnjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNt*4core5slice4sort8unstable7ipnsortTxjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared5pivot11median3_recTnjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared5pivot11median3_recTxjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort11insert_tailNtNt*5alloc6string6StringNvY*NtNt*3cmp10PartialOrd2ltE*13clap_complete
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort11insert_tailRNtNtNt*7headsup6domain4pane6PaneIdNvY*NtNt*3cmp10PartialOrd2ltE*
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort11insert_tailTnjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort11insert_tailTxjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort12sort4_stableNtNt*5alloc6string6StringNvY*NtNt*3cmp10PartialOrd2ltE*13clap_complete
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort12sort4_stableTnjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort12sort4_stableTxjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort18small_sort_generalTnjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6shared9smallsort19bidirectional_mergeTxjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort6stable9quicksort9quicksortNtNt*5alloc6string6StringNvY*NtNt*3cmp10PartialOrd2ltE*13clap_complete
.text*_RINvNtNtNtNt*4core5slice4sort8unstable9quicksort9quicksortTnjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNtNtNtNt*4core5slice4sort8unstable9quicksort9quicksortTxjENvY*NtNt*3cmp10PartialOrd2ltE*7headsup
.text*_RINvNvNtNt*5rayon4iter8plumbing24bridge_producer_consumer6helperINtNt*5slice12IterProducerNtNtNtNt*6rustix7backend2fs3dir8DirEntryEINtNt*4fold12FoldConsumerINtNt*3map11MapConsumerINtNt*6reduce14ReduceConsumerNCNvMNtNtNt*7headsup5usage4scan7listingNt*6Lister9of_folders1_0NvMNt*5alloc3vecINt*3VecINtNt*4core6result6ResultNt*6ListedNt*7ProblemEE3newENC*s0_0ENvYT*NtNt*3std4path7PathBufENtNt*7default7Default7defaultNC*s_0EE*
.text*_RINvNvXs0_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMappppENtNt*4core5clone5Clone5clone13clone_subtreeNtNt*6string6StringNtNt*7set_val9SetValZSTNtNt*5alloc6GlobalE*7headsup
.text*_RINvXs1J_NtNt*10serde_core2de5implsAxj6_Nt*11Deserialize11deserializeQINtNtNt*8postcard2de12deserializer12DeserializerNtNt*7flavors5SliceEE*7headsup
.text*_RINvXs6_Nt*10serde_json2deQINt*12DeserializerNtNt*4read9SliceReadENtNt*10serde_core2de12Deserializer15deserialize_seqINtNvXsh_Nt*5implsINtNt*5alloc3vec3VecpENt*11Deserialize11deserialize10VecVisitorTxdEEE*7headsup
.text*_RINvXs8_Nt*10serde_json2deINt*9SeqAccessNtNt*4read9SliceReadENtNt*10serde_core2de9SeqAccess17next_element_seedINtNt*4core6marker11PhantomDatadEE*7headsup
.text*_RINvXs8_Nt*10serde_json2deINt*9SeqAccessNtNt*4read9SliceReadENtNt*10serde_core2de9SeqAccess17next_element_seedINtNt*4core6marker11PhantomDatamEE*7headsup
.text*_RINvXs8_Nt*10serde_json2deINt*9SeqAccessNtNt*4read9SliceReadENtNt*10serde_core2de9SeqAccess17next_element_seedINtNt*4core6marker11PhantomDataxEE*7headsup
.text*_RINvXs8_Nt*19serde_path_to_error2deINt*11TrackedSeedINtNt*4core6marker11PhantomDatabEENtNt*10serde_core2de15DeserializeSeed11deserializeINt*13serde_ignored12DeserializerNtNt*6config5value5ValueNCNvMs1_NtNt*7headsup8settings4loadNt*6Loaded14parse_strictlys2_0EE*
.text*_RINvXsa_NtNt*4core4hash5implsyNt*4Hash4hashNtNtNt*3std4hash6random13DefaultHasherE*19rustls_native_certs
.text*_RINvXsc_Nt*19serde_path_to_error2deINt*9MapAccessINt*13serde_ignored9MapAccessNtNt*6config2de9MapAccessNCNvMs1_NtNt*7headsup8settings4loadNt*6Loaded14parse_strictlys2_0EENtNt*10serde_core2de9MapAccess15next_value_seedINtNt*4core6marker11PhantomDatabEE*
.text*_RINvXse_NtNt*10serde_core2de5implsINtNt*4core6option6OptionhENt*11Deserialize11deserializeQINtNt*10serde_json2de12DeserializerNtNt*4read9SliceReadEE*7headsup
.text*_RINvXse_NtNt*10serde_core2de5implsINtNt*4core6option6OptionmENt*11Deserialize11deserializeQINtNt*10serde_json2de12DeserializerNtNt*4read7StrReadEE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryeINtNt*4core6option6OptiondEE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryeINtNt*4core6option6OptionxEE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNt*5alloc3vec3VechENt*16CompactFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryehE*7headsup
.text*_RINvYNtNtNt*3std4hash6random11RandomStateNtNt*4core4hash11BuildHasher8hash_oneRTyyEE*19rustls_native_certs
.text*_RNCINvNt*10rayon_core4join12join_contextNCINvNvNtNt*5rayon4iter8plumbing24bridge_producer_consumer6helperINtNt*5slice12IterProducerNtNtNtNt*6rustix7backend2fs3dir8DirEntryEINtNt*4fold12FoldConsumerINtNt*3map11MapConsumerINtNt*6reduce14ReduceConsumerNCNvMNtNtNt*7headsup5usage4scan7listingNt*6Lister9of_folders1_0NvMNt*5alloc3vecINt*3VecINtNt*4core6result6ResultNt*6ListedNt*7ProblemEE3newENC*s0_0ENvYT*NtNt*3std4path7PathBufENtNt*7default7Default7defaultNC*s_0EE0NC*s_0*E0*
.text*_RNCNvMNtNtNt*7headsup5usage5quota8standingNt*11QuotaInputs8standings0_0*
.text*_RNCNvMNtNtNt*7headsup5usage5quota8standingNt*11QuotaInputs8standings_0*
.text*_RNvMNtNtNt*7headsup5usage4scan7listingNt*6Lister9of_folder
.text*_RNvMNtNtNt*7headsup5usage5quota8standingNt*11QuotaInputs8standing
.text*_RNvMNtNtNt*7headsup5usage6ledger6spendsNt*6Pricer6add_up
.text*_RNvMs1_Nt*9hashbrown3mapINt*7HashMapTyyEuNtNtNt*3std4hash6random11RandomStateE6insert*19rustls_native_certs
.text*_RNvMs3_Nt*5alloc3vecINt*3VechE11extend_with*6rustix
.text*_RNvMs9_Nt*7walkdir4walkNt*8DirEntry9into_path
.text*_RNvMsJ_NtNtNt*5alloc11collections5btree4nodeINt*6HandleINt*7NodeRefNtNt*6marker3MutxTNtNt*6string6StringbbENt*4LeafENt*4EdgeE10insert_fit*7headsup
.text*_RNvMsY_NtNtNt*5alloc11collections5btree4nodeINt*7NodeRefNtNt*6marker3MutNtNt*6string6String*Nt*14LeafOrInternalE16choose_parent_kv*7headsup
.text*_RNvMs_NtNt*5tokio4sync7oneshotINt*6SenderbE4send*7headsup
.text*_RNvMsi_NtNtNt*5alloc11collections5btree3mapINt*8BTreeMapxTNtNt*6string6StringbbEE6insert*7headsup
.text*_RNvXNtNtNt*4core3fmt3num3imphNt*7Display3fmt
.text*_RNvXs3_NtNt*5tokio4sync7oneshotINt*8ReceiverbENtNtNt*4core6future6future6Future4poll*7headsup
.text*_RNvXsZ_Nt*5alloc6stringNt*6StringNtNt*4core3fmt5Write10write_char
.text*_RNvXsf_Nt*4core3fmtbNt*5Debug3fmt .text*_RNvXsg_Nt*4core3fmtbNt*7Display3fmt
.text*_RNvXsr_Nt*6config5valueNt*5ValueNtNt*4core5clone5Clone5clone .text.balance
.text.balance_nonroot .text.btreeParseCellPtrIndex .text.cellSizePtrNoPayload
.text.codeReturningTrigger .text.computeCellSize .text.copyNodeContent.* .text.defragmentPage
.text.insertCell .text.moveToChild .text.openDirectory .text.pageFreeArray .text.pageInsertArray
.text.propagateConstantExprRewriteOne .text.putVarint64 .text.selectCheckOnClausesExpr
.text.sqlite3AddReturning .text.sqlite3Atoi64 .text.sqlite3BtreeTripAllCursors
.text.sqlite3CodeRowTrigger .text.sqlite3CreateColumnExpr .text.sqlite3DecOrHexToI64
.text.sqlite3DeleteReturning .text.sqlite3ExprCodeFactorable .text.sqlite3JoinType
.text.sqlite3SetJoinExpr .text.sqlite3SrcListDup .text.sqlite3UpsertDoUpdate .text.sqlite3UpsertNew
.text.sqlite3VdbeFinishMoveto .text.sqlite3VdbeGetBoundValue.*
.text.sqlite3VdbeMemFromBtreeZeroOffset .text.sqlite3VdbeRecordCompare
.text.sqlite3VdbeRecordCompareWithSkip .text.sqlite3VdbeSerialGet .text.sqlite3_bind_null
.text.sqlite3_bind_text64 .text.sqlite3_column_blob .text.sqlite3_last_insert_rowid
.text.sqlite3_value_blob .text.triggersReallyExist .text.unixSync .text.upsertDelete
.text.vdbeMemAddTerminator .text.vdbeRecordCompareInt .text.vdbeRecordCompareString
.text.walLimitSize .text.whereCheckIfBloomFilterIsUseful .text.whereOmitNoopJoin.*
)
/* The most common commands */
*(
.text*10ExtraValue* .text*10HumanCount* .text*10SplitPaths* .text*10StdoutLock*9write_all*
.text*10find_group* .text*10from_trait*5value* .text*10identifier* .text*10is_present*
.text*10is_symlink* .text*10notices_of* .text*10plist_path* .text*10serde_core*4Host*
.text*10serde_core*6Export* .text*10serde_json*13iter_try_fold* .text*10serde_json*3end*
.text*10task_hooks* .text*10with_inner* .text*11BuildHasher*3ffi* .text*11ParseResult*
.text*11TitleBefore*4core* .text*11add_details*6report* .text*11arg_matcher* .text*11current_dir*
.text*11matched_arg*6remove* .text*11newer_files* .text*11tungstenite*1t* .text*12BlockingPool*
.text*12DefaultAgent* .text*12Deserializer*6report*7Session* .text*12LedgerHandle*
.text*12LoggedPrompt* .text*12MatchesError* .text*12TemplatePart* .text*12add_spending*
.text*12debits_since* .text*12format_exact* .text*12open_to_read* .text*12progress_bar*
.text*12prompt_depth* .text*12sparse_table* .text*12stored_files* .text*13AgentActivity*
.text*13ProgressState* .text*13ProgressStyle*3new* .text*13VariantAccess* .text*13branch_around*
.text*13drop_in_place*3vec*5Value* .text*13drop_in_place*3vec*6Option* .text*13infer_type_id*
.text*13new_val_group* .text*13open_existing* .text*13serialize_key* .text*13serialize_seq*
.text*13terminal_size* .text*13with_template* .text*14ProgressFinish* .text*14check_explicit*
.text*14logged_prompts* .text*14short_duration* .text*14try_remove_one*4zone*
.text*14try_remove_one*5alloc* .text*14try_remove_one*6chrono* .text*15BoolValueParser*
.text*15ProgressTracker* .text*15open_with_flags* .text*15push_arg_values*
.text*15serialize_entry*10Connection* .text*15serialize_entry*14TmuxConnection*
.text*15serialize_entry*6string* .text*15serialize_entry*7Session* .text*15spawn_unchecked*5alloc*
.text*15storage_problem* .text*15telemetry_lines* .text*16FlatStructAccess*
.text*16deserialize_enum* .text*16first_read_under* .text*16mark_of_contents*
.text*16percent_encoding* .text*16start_custom_arg* .text*16wrap_single_line*
.text*17EnterRuntimeGuard* .text*17TabExpandedString* .text*17digits_to_dec_str*
.text*17next_element_seed*8protocol* .text*17print_price_notes* .text*18MapRefDeserializer*
.text*18ProgressDrawTarget* .text*18deserialize_number* .text*18deserialize_struct*6report*
.text*18format_escaped_str* .text*19ContentDeserializer* .text*19deserialize_integer*
.text*19flat_map_take_entry* .text*19get_possible_values* .text*19pad_formatted_parts*
.text*20lookup_width_generic* .text*21NaiveDateDaysIterator*4core* .text*21ThreadManagementState*
.text*21spec_from_iter_nested*6string*18SpecFromIterNested*6option* .text*21write_formatted_parts*
.text*22ContentRefDeserializer*18deserialize_option* .text*22ContentRefDeserializer*8ServerId*
.text*22SerializeStructVariant*3end* .text*23gather_direct_conflicts*
.text*24serialize_struct_variant* .text*25insertion_sort_shift_left*7headsup*
.text*25serialize_newtype_variant* .text*2Id*5clone* .text*2Id*6remove* .text*2io*13with_capacity*
.text*2pi*6wiring* .text*32float_to_decimal_common_shortest*
.text*38strip_trailing_spaces_from_opaque_path* .text*3Arg*4core* .text*3Row*4Edge*
.text*3Row*4drop* .text*3Str*5clone* .text*3Vec*16from_sorted_iter* .text*3bar* .text*3bit*
.text*3cli*6Wiring* .text*3cli*6budget* .text*3ptr*11matched_arg* .text*3ptr*3Row* .text*3ptr*4Core*
.text*3ptr*5Debit* .text*3ptr*5usage*3run* .text*3ptr*6Budget* .text*3ptr*6Report*
.text*3ptr*6Result*3std*2io* .text*3ptr*6Survey* .text*3ptr*6option*7PathBuf* .text*3ptr*7Context*
.text*3ptr*7PathBuf*6option* .text*3ptr*7Program* .text*3ptr*7walkdir* .text*3ptr*8VecDeque*
.text*3ptr*8rusqlite* .text*3ptr*9json_file* .text*3std*15serialize_entry*4core*
.text*3std*7cleanup* .text*3std*7set_val*15bulk_steal_left* .text*3std*9extension*
.text*3sys*11add_details* .text*3vec*2Fn* .text*3vec*4path*6insert* .text*3vec*7IterMut*
.text*4Cell*3ops* .text*4Home*4core* .text*4Noop* .text*4core*13ProgressStyle*
.text*4core*14possible_value* .text*4core*4Task* .text*4core*6Config* .text*4core*6fields*
.text*4core*6status* .text*4core*8Manifest* .text*4core*9bufwriter* .text*4iter*14possible_value*
.text*4kimi*6wiring* .text*4note* .text*4path*10dying_next* .text*4path*9bufwriter* .text*5Field*
.text*5Typed* .text*5alloc*10write_char* .text*5alloc*13arg_predicate*
.text*5alloc*14possible_value* .text*5alloc*17ClassUnicodeRange* .text*5alloc*5Spend*
.text*5boxed*6String*4from* .text*5codex*6wiring* .text*5defer* .text*5exact* .text*5flush*
.text*5grisu* .text*5hooks*5check* .text*5hooks*6events* .text*5label* .text*5react*
.text*5serde*15MapDeserializer* .text*5strip* .text*5table*5print* .text*5usage*4Args*
.text*5usage*5homes* .text*6Health*2de* .text*6HostId*11Deserialize* .text*6RawVec*6borrow*
.text*6Sender*9drop_slow* .text*6Stdout*9write_all* .text*6Survey*4take* .text*6Totals*10Serializer*
.text*6alg_id* .text*6anyhow*6Status* .text*6bignum* .text*6budget*5today*
.text*6chrono*10dying_next* .text*6cursor*6wiring* .text*6finder* .text*6gemini*6wiring*
.text*6output*5table* .text*6output*6status* .text*6report*4task* .text*6report*9visit_str*
.text*6scoped*6report* .text*6scorer* .text*6shared*5Price* .text*6shared*9Breakdown* .text*6stamps*
.text*6status*5lines* .text*6status*5table* .text*7AsRawFd* .text*7Command*4find* .text*7Content*
.text*7Context*6report* .text*7Latency* .text*7PathBuf*4read* .text*7Request*10Serializer*
.text*7Runtime* .text*7Sources* .text*7StrRead*14ContentVisitor* .text*7WalkDir*3std*
.text*7address*12Deserializer* .text*7anstyle* .text*7columns* .text*7compact*
.text*7copilot*6wiring* .text*7counted* .text*7current* .text*7dollars* .text*7headsup*2eq*
.text*7headsup*6styled* .text*7headsup*8ToString* .text*7headsup*8read_all* .text*7notices*
.text*7old_dir* .text*7runtime*5Inner* .text*7runtime*9drop_slow* .text*7scoring*
.text*7service*4file* .text*7service*9installed* .text*7summary* .text*7unwired* .text*8BarState*
.text*8IntoIter*3Vec*4Drop* .text*8IntoKeys* .text*8Manifest*4read* .text*8OsString*5clone*
.text*8OsString*6string* .text*8OsString*7convert* .text*8adapters*7Problem* .text*8branches*
.text*8calendar* .text*8platform*3git* .text*8protocol*6Daemon* .text*8protocol*7address*
.text*8protocol*9bufwriter* .text*8rusqlite*3get* .text*8unpriced* .text*8value_in*
.text*9Conflicts* .text*9CoreGuard* .text*9NaiveDate*4core* .text*9StdoutRaw*5Write*
.text*9TermInner* .text*9any_value*4core* .text*9bufwriter*4path* .text*9clone_any*
.text*9collector*7refusal* .text*9cost_text* .text*9ends_with* .text*9flush_buf* .text*9has_table*
.text*9indicatif*8Template* .text*9into_pane* .text*9json_file*4read* .text*9mul_pow10*
.text*9open_with* .text*9read_line* .text*9scheduler*6Shared* .text*9set_query* .text*9shutdown2*
.text*9spends_of* .text*9which_all* .text*9write_fmt* .text*_RINv*5which5whichReE*7headsup
.text*_RINvMNtNt*12clap_builder4util9any_valueNt*8AnyValue3newbE*
.text*_RINvMs0_NtNtNt*12clap_builder6parser7matches11arg_matchesNt*10ArgMatches14try_remove_onebE*7headsup
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync7oneshot6SenderuEE*
.text*_RINvNt*4core3ptr13drop_in_placeINtNtNt*5tokio4sync7oneshot8ReceiveruEE*
.text*_RINvNt*4core3ptr13drop_in_placeNtNtNtNt*5tokio7runtime9scheduler14current_thread6HandleE*
.text*_RINvNt*4core3ptr13drop_in_placeSNtNt*10serde_json5value5ValueE*7headsup
.text*_RINvNtNt*4core3fmt5float29float_to_decimal_common_exactdE*
.text*_RINvXs0_NtNt*10serde_json5value3serNt*12SerializeVecNtNt*10serde_core3ser12SerializeSeq17serialize_elementRReE*7headsup
.text*_RINvXse_NtNt*10serde_core2de5implsINtNt*4core6option6OptionxENt*11Deserialize11deserializeQINtNt*10serde_json2de12DeserializerNtNt*4read7StrReadEE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNtNtNt*3std2io8buffered9bufwriter9BufWriterRNtNt*5stdio6StdoutENt*15PrettyFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryebE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNtNtNt*3std2io8buffered9bufwriter9BufWriterRNtNt*5stdio6StdoutENt*15PrettyFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryedE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNtNtNt*3std2io8buffered9bufwriter9BufWriterRNtNt*5stdio6StdoutENt*15PrettyFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryejE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNtNtNt*3std2io8buffered9bufwriter9BufWriterRNtNt*5stdio6StdoutENt*15PrettyFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryemE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNtNtNt*3std2io8buffered9bufwriter9BufWriterRNtNt*5stdio6StdoutENt*15PrettyFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryexE*7headsup
.text*_RINvYINtNt*10serde_json3ser8CompoundQINtNtNtNt*3std2io8buffered9bufwriter9BufWriterRNtNt*5stdio6StdoutENt*15PrettyFormatterENtNt*10serde_core3ser12SerializeMap15serialize_entryeyE*7headsup
.text*_RINvYNtNtNt*10serde_json5value3ser10SerializerNtNt*10serde_core3ser10Serializer11collect_seqRSReE*7headsup
.text*_RNCNCNCNvNtNt*7headsup3cli5usage3run0s0_0s_0* .text*_RNCNCNvNtNt*7headsup3cli5usage3run0s0_0*
.text*_RNCNvMNtNt*7headsup5usage6reportNt*6Report4reads_0* .text*_RNCNvNt*7headsup6budget6survey0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldss7_0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldss8_0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldss9_0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldssa_0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldssb_0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldssc_0*
.text*_RNCNvNtNtNt*7headsup3cli5usage5table6fieldssd_0*
.text*_RNvMNt*5alloc5sliceSh6repeat*15ratatui_widgets
.text*_RNvMNtNt*7headsup5usage6reportNt*6Report4read
.text*_RNvMs0_NtNt*7headsup6budget5rulesNtNt*6survey6Survey6budget
.text*_RNvMs1_NtNtNt*3std4sync4mpmc4listINt*7ChanneluE4recv*7headsup
.text*_RNvMs_NtNt*7headsup5usage6totalsNt*9Breakdown15costliest_first
.text*_RNvMsg_NtNt*3std4sync4mpmcINt*8ReceiveruE4recv*7headsup .text*_RNvNt*7headsup6budget6survey
.text*_RNvNtNt*7headsup6agents9hook_list12our_programs
.text*_RNvNtNtNt*7headsup3cli5usage5table6fields
.text*_RNvXNtNtNt*5alloc11collections5btree3mapINt*8BTreeMapRexENtNtNt*4core3ops4drop4Drop4drop*7headsup
.text*_RNvXNtNtNt*7headsup6agents4qwen5agentNt*4QwenNtNt*5agent5Agent6wiring
.text*_RNvXs1i_Nt*4core3fmtRdNt*7Display3fmt*9toml_edit
.text*_RNvXs7_NtNt*4core3fmt5floatdNt*7Display3fmt
.text*_RNvXs_NtNt*7headsup6agents5droidNt*5DroidNtNt*5agent5Agent6wiring .text.addModuleArgument
.text.codeINTerm .text.exprSelectUsage .text.flattenSubquery .text.floor .text.generateSortTail
.text.indexCellCompare .text.indexInAffinityOk .text.isSelfJoinView .text.jsonArgIsJsonb
.text.jsonBlobAppendNode .text.jsonBlobChangePayloadSize .text.jsonBlobExpandAndAppendNode
.text.jsonConvertTextToBlob .text.jsonEachBestIndex .text.jsonEachClose .text.jsonEachColumn
.text.jsonEachConnect .text.jsonEachDisconnect .text.jsonEachEof .text.jsonEachFilter
.text.jsonEachNext .text.jsonEachOpen .text.jsonReturnFromBlob .text.jsonTranslateTextToBlob
.text.jsonbPayloadSizeWide .text.moveToLeftmost .text.multiSelect .text.parserDoubleLinkSelect.*
.text.pushOntoSorter .text.sqlite3AffinityType .text.sqlite3BlobCompare .text.sqlite3CodeRhsOfIN
.text.sqlite3ColumnSetColl .text.sqlite3ColumnsFromExprList.* .text.sqlite3DbFree
.text.sqlite3HexToBlob .text.sqlite3IsTrueOrFalse .text.sqlite3SelectDup.*
.text.sqlite3SrcItemAttachSubquery .text.sqlite3SubqueryColumnTypes
.text.sqlite3VdbeAllocUnpackedRecord .text.sqlite3VtabImportErrmsg .text.sqlite3VtabUnlock
.text.sqlite3WithAdd .text.sqlite3WithDup .text.sqlite3_db_config .text.sqlite3_declare_vtab
.text.sqlite3_declare_vtab.* .text.sqlite3_total_changes64 .text.sqlite3_value_numeric_type
.text.sqlite3_vtab_config .text.sumStep .text.vdbeSorterCompareInt .text.vdbeSorterSort.*
.text.viewGetColumnNames .text.vtabCallConstructor .text.whereLoopAddVirtual
.text.whereLoopAddVirtualOne
)
}
} INSERT BEFORE .text;
