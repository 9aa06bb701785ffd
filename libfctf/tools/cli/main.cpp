#include <CLI/CLI.hpp>
#include <opencv2/core.hpp>

#include "console.h"
#include "video_commands.h"

namespace {

using namespace fctf::cli;

constexpr int kUsageError = 2;

void addThreads(CLI::App& command, int& threads) {
    command.add_option("--threads", threads, "Threads to use (default: every core)")
        ->check(CLI::Range(0, 4096).description(""))
        ->type_name("N");
}

template <typename Files> void addLabels(CLI::App& command, Files& labels) {
    command
        .add_option("labels", labels,
                    "A CSV file that gives each cat's picture, and its body's box, its head's circle or both")
        ->required()
        ->type_name("LABELS.csv");
}

void addModelAndSizes(CLI::App& command, SearchArguments& search) {
    command.add_option("--model", search.model, "A model file (default: the built-in cat model)")->type_name("FILE");
    command.add_option("--threshold", search.options.threshold, "The lowest score that counts, from 0 to 1")
        ->capture_default_str()
        ->type_name("SCORE");
    command
        .add_option("--min-radius", search.options.minRadius,
                    "The smallest head radius (default: 1/30 of the shorter side, kept from 12 to 24, or any "
                    "for a cat that is found by its body)")
        ->type_name("PIXELS");
    command
        .add_option("--max-radius", search.options.maxRadius,
                    "The largest head radius (default: a head that fills the picture)")
        ->type_name("PIXELS");
}

void addSearch(CLI::App& command, SearchArguments& search) {
    addModelAndSizes(command, search);
    addThreads(command, search.options.threads);
}

void addVisits(CLI::App& command, VisitArguments& visits) {
    command
        .add_option("--zone", visits.zones,
                    "A named polygon, in fractions of the frame; clicking on a picture in index.html gives the text")
        ->type_name("NAME=X,Y,X,Y,X,Y,...")
        ->allow_extra_args(false);
    command.add_option("--mask", visits.mask, "A picture on whose black parts cats are left out")->type_name("FILE");
    command
        .add_option("--leave-after", visits.leaveAfter,
                    "How long a cat may be unseen within one visit (default: 3, or 10 away from the frame's edge)")
        ->type_name("SECONDS");
    command.add_option("--rate", visits.rate, "The most frames to search in a second of video; 0 for all")
        ->capture_default_str()
        ->type_name("N");
    addModelAndSizes(command, visits.search);
}

CLI::Option* addOut(CLI::App& command, std::filesystem::path& out) {
    return command.add_option("-o,--out", out, "The folder for index.html, visits.jsonl, the pictures and the clips")
        ->type_name("DIR");
}

CLI::App* addScan(CLI::App& app, ScanArguments& arguments) {
    CLI::App* command = app.add_subcommand("scan", "Find the visits in recordings, with a picture and a clip of each");
    command->add_option("paths", arguments.paths, "Videos, and folders to search for them")
        ->required()
        ->type_name("PATH");
    addOut(*command, arguments.out)->required();
    command->add_flag("--annotate", arguments.annotate, "Also write each video with its cats drawn; implies --rate 0");
    command->add_flag("--reel", arguments.reel, "Also join all the clips into one video");
    addVisits(*command, arguments.visits);
    addThreads(*command, arguments.visits.search.options.threads);
    return command;
}

void addBroker(CLI::App& command, fctf::video::BrokerOptions& mqtt) {
    CLI::Option* broker = command.add_option("--mqtt", mqtt.address, "Tell this MQTT broker, and Home Assistant")
                              ->type_name("HOST[:PORT]");
    command.add_option("--mqtt-user", mqtt.user, "Its login; the variable FCTF_MQTT_PASSWORD holds the password")
        ->type_name("NAME")
        ->needs(broker);
    command.add_flag("--mqtt-tls", mqtt.tls, "Use TLS, and the system's certificates")->needs(broker);
    command.add_option("--mqtt-ca", mqtt.authority, "Use TLS, and trust this certificate")
        ->type_name("FILE")
        ->needs(broker);
    command.add_option("--mqtt-topic", mqtt.topic, "What the topics start with")
        ->capture_default_str()
        ->type_name("TOPIC")
        ->needs(broker);
}

CLI::App* addWatch(CLI::App& app, WatchArguments& arguments) {
    CLI::App* command = app.add_subcommand("watch", "Record the visits that cameras see, and tell of them at once");
    command->add_option("sources", arguments.sources, "A URI or a device; NAME=SOURCE gives it a name")
        ->type_name("SOURCE");
    command->add_option("--max-gb", arguments.maxGigabytes, "The gigabytes of clips past which the oldest are removed")
        ->capture_default_str()
        ->type_name("N");
    CLI::Option* run = command
                           ->add_option("--run", arguments.run,
                                        "Run this at an event, without a shell; it may hold {picture}, {event}, "
                                        "{source}, {zone}, {name}, {id} and {time}")
                           ->type_name("COMMAND");
    command
        ->add_option("--on", arguments.on,
                     "When to run it: enter, leave, zone-enter[:ZONE] or zone-leave[:ZONE] (default: zone-enter if "
                     "there are zones, otherwise enter)")
        ->type_name("EVENT")
        ->allow_extra_args(false)
        ->needs(run);
    addBroker(*command, arguments.mqtt);
    addVisits(*command, arguments.visits);
    const std::vector<CLI::Option*> inFile = command->get_options();
    CLI::Option* config =
        command->add_option("--config", arguments.config, "A TOML file of cameras, in place of the options above")
            ->type_name("FILE");
    for (CLI::Option* option : inFile) {
        if (option != command->get_help_ptr()) {
            config->excludes(option);
        }
    }
    addOut(*command, arguments.out);
    command->add_flag("--window", arguments.window, "Show each camera, with its cats drawn");
    return command;
}

CLI::App* addMerge(CLI::App& app, MergeArguments& arguments) {
    CLI::App* command = app.add_subcommand("merge", "Show the visits of several runs of scan or watch on one page");
    command->add_option("folders", arguments.folders, "Their folders, which keep the pictures and the clips")
        ->required()
        ->type_name("DIR");
    addOut(*command, arguments.out)->required();
    return command;
}

CLI::App* addDetect(CLI::App& app, DetectArguments& arguments) {
    CLI::App* command = app.add_subcommand("detect", "Find the cats in pictures; one line of JSON a picture");
    command->add_option("paths", arguments.paths, "Pictures, and folders to search for them")
        ->required()
        ->type_name("PATH");
    command->add_option("--draw", arguments.drawFolder, "Write each picture, with its cats drawn, into this folder")
        ->type_name("DIR");
    addSearch(*command, arguments.search);
    return command;
}

CLI::App* addTrain(CLI::App& app, TrainArguments& arguments) {
    CLI::App* command = app.add_subcommand("train", "Learn a model from labelled pictures");
    addLabels(*command, arguments.labels);
    command->add_option("-o,--output", arguments.output, "The model file to write")->required()->type_name("MODEL");
    command->add_option("--recipe", arguments.recipe, "default, quick, paper-hb, paper-h+b, or a TOML file of changes")
        ->capture_default_str()
        ->type_name("NAME_OR_FILE");
    command->add_option("--seed", arguments.seed, "The same seed gives the same model")
        ->capture_default_str()
        ->type_name("N");
    CLI::Option* from = command
                            ->add_option("--from", arguments.from,
                                         "Adapt this model, or \"default\", to the pictures; they need not show a cat")
                            ->type_name("MODEL");
    for (auto& [level, model] : arguments.keep) {
        command->add_option("--keep-" + level, model, "Take the " + level + " level from this model as it is")
            ->type_name("MODEL")
            ->excludes(from);
    }
    addThreads(*command, arguments.threads);
    return command;
}

CLI::App* addEval(CLI::App& app, EvalArguments& arguments) {
    CLI::App* command = app.add_subcommand("eval", "Measure recall against false alarms, and the error of the poses");
    addLabels(*command, arguments.labels);
    command
        ->add_option("--criterion", arguments.criterion,
                     "When an alarm hits a cat (default: pose if every cat has a head, otherwise body)")
        ->check(CLI::IsMember({"pose", "pose-loose", "head", "body", "presence"}))
        ->type_name("NAME");
    command->add_flag("--json", arguments.json, "Print JSON in place of a table");
    command->add_option("--report", arguments.report, "Write a page with the curve and the worst errors")
        ->type_name("FILE.html");
    command->add_option("--curve", arguments.curve, "Write recall and false alarms at every score")
        ->type_name("FILE.csv");
    addSearch(*command, arguments.search);
    return command;
}

CLI::App* addImport(CLI::App& app, ImportArguments& arguments) {
    CLI::App* command = app.add_subcommand("import", "Make a labels.csv from other annotations");
    command
        ->add_option("paths", arguments.paths,
                     "YOLO, PASCAL VOC, CAT, COCO or LabelMe files, the output of fctf detect, or folders of them")
        ->type_name("PATH");
    command->add_option("-o,--output", arguments.output, "The labels file to write")
        ->required()
        ->type_name("LABELS.csv");
    command->add_option("--cat-free", arguments.catFree, "Pictures or clips, or a folder of them, that show no cat")
        ->type_name("PATH")
        ->allow_extra_args(false);
    command->add_option("--images", arguments.images, "The folder of the annotations' pictures")->type_name("DIR");
    command
        ->add_option("--masks", arguments.masks,
                     "A folder of trimaps, as in Oxford-IIIT Pet, for the bodies and bellies")
        ->type_name("DIR");
    command->add_option("--head-class", arguments.headClasses, "A class that marks a cat's head")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command->add_option("--cat-class", arguments.catClasses, "A class that marks a whole cat")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command->add_option("--sequence", arguments.sequence, "The video that all the pictures are frames of")
        ->type_name("NAME");
    command->add_option("--name", arguments.name, "Label the cat in each picture or clip with this name")
        ->type_name("NAME");
    command->add_flag("--find-heads", arguments.findHeads,
                      "Let the built-in model propose the heads of cats that have none");
    addThreads(*command, arguments.threads);
    return command;
}

CLI::App* addInspect(CLI::App& app, InspectArguments& arguments) {
    CLI::App* command = app.add_subcommand("inspect", "Describe a model or a data set, and draw what a model sees");
    command
        ->add_option("subject", arguments.subject, "A model, \"default\", a labels.csv, a picture or a folder of them")
        ->required()
        ->type_name("PATH");
    CLI::Option* draw =
        command->add_option("--draw", arguments.drawFolder, "Write each picture, with its cats, into this folder")
            ->type_name("DIR");
    CLI::Option* edges = command->add_flag("--edges", arguments.edges, "Draw the edge maps instead")->needs(draw);
    CLI::Option* frames = command->add_flag("--frames", arguments.frames, "Also draw each pose's three frames")
                              ->needs(draw)
                              ->excludes(edges);
    command->add_option("--feature", arguments.feature, "Also draw this feature's windows, such as head:1 or belly:3")
        ->type_name("LEVEL:N")
        ->needs(draw)
        ->excludes(edges, frames);
    command->add_option("--model", arguments.model, "The model whose edges, features and poses to draw")
        ->type_name("FILE")
        ->needs(draw);
    command->add_option("--limit", arguments.limit, "The most pictures to draw")
        ->capture_default_str()
        ->type_name("N")
        ->needs(draw);
    return command;
}

int run(int argc, char** argv) {
    CLI::App app("Finds cats in videos and pictures, and says where each one's body, head and belly are.", "fctf");
    app.set_version_flag("--version", "fctf " FCTF_VERSION);
    app.require_subcommand(1);
    std::function<int()> chosen;
    const auto offer = [&]<typename Arguments>(CLI::App* (*add)(CLI::App&, Arguments&),
                                               int (*command)(const Arguments&)) {
        const auto arguments = std::make_shared<Arguments>();
        add(app, *arguments)->callback([=, &chosen] { chosen = [=] { return command(*arguments); }; });
    };
    offer(addScan, scan);
    offer(addWatch, watch);
    offer(addMerge, merge);
    offer(addDetect, detect);
    offer(addImport, importLabels);
    offer(addTrain, train);
    offer(addEval, eval);
    offer(addInspect, inspect);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        // The message repeats the arguments that it could not place, and a camera's may hold a password.
        if (std::string_view(error.what()).find("://") != std::string_view::npos) {
            printError("an option is unknown, or lacks its value; run with --help for more information");
            return kUsageError;
        }
        return app.exit(error) == 0 ? EXIT_SUCCESS : kUsageError;
    }
    // The commands spread whole pictures over the threads that the user allows.
    cv::setNumThreads(0);
    return chosen();
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        printError(error.what());
        return EXIT_FAILURE;
    }
}
